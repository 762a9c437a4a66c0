// Drives one provider as the engine does, without a plan or state.
import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { afterEach, beforeEach } from 'vitest';
import { Access } from '../../src/aws/access.ts';
import { systemClock } from '../../src/core/clock.ts';
import { environmentOf } from '../../src/core/environment.ts';
import { generateName } from '../../src/core/generated-name.ts';
import { ownerTag } from '../../src/core/owner-tag.ts';
import { createdProperties } from '../../src/providers/define.ts';
import { checkProperties } from '../../src/template/properties.ts';
import { ACCOUNT } from '../support/aws.js';

const STACK_ID = `arn:aws:cloudformation:us-east-1:${ACCOUNT}:stack/Contract/2f1c6d0e-0000-4000-8000-000000000000`;

/** Sleeps a twentieth of what it is asked to, and counts it all: quotas and pauses cost a test little. */
export function hastyClock() {
  let skipped = 0;
  return {
    now: () => Date.now() + skipped,
    async sleep(ms, signal) {
      const due = this.now() + ms;
      await systemClock.sleep(ms / 20, signal);
      skipped += Math.max(0, due - this.now());
    },
  };
}

function deadline(patience) {
  const signal = AbortSignal.timeout(patience);
  setMaxListeners(0, signal);
  return signal;
}

export function useLife(sandbox, newClock = () => systemClock, { patience = 100_000, owner = 'contract' } = {}) {
  let access;
  // Each test starts with its quotas unspent.
  beforeEach(async () => {
    access = await Access.open({ endpoint: sandbox.endpoint }, process.env, newClock());
  });
  afterEach(() => access.close());

  return (provider, schema) => {
    const alive = new Set();
    const context = (self) => ({
      aws: access.aws().with({ signal: deadline(patience) }),
      environment: environmentOf(ACCOUNT, access.region),
      site: { stackId: STACK_ID, logicalId: 'Subject', env: {}, warn() {}, seal: (secret) => secret },
      heldByAnother: (claim) => claim !== self?.id && alive.has(claim),
    });

    async function finish(physical, previous, properties, ready) {
      const resource = { id: physical.id, ref: physical.ref, attributes: { ...physical.attributes }, properties };
      const site = { ...context().site, ...physical.site };
      const progress = await provider.reconcile({ ...context(resource), ...resource, site, previous });
      resource.ref = progress.ref ?? resource.ref;
      Object.assign(resource.attributes, progress.attributes);
      if (!(ready && progress.ready)) {
        Object.assign(resource.attributes, await provider.settle?.({ ...context(resource), ...resource }));
      }
      return resource;
    }

    return {
      intend(written) {
        const properties = checkProperties(schema, written);
        const { property, generated } = provider.identity;
        const name =
          properties[property] ?? (generated ? generateName(generated, 'Contract', 'Subject', properties) : '');
        const token = randomUUID();
        const others = new Set(alive);
        const heldByAnother = (claim) => others.has(claim);
        return {
          ...context(),
          heldByAnother,
          properties,
          name,
          token,
          ownerTag: ownerTag(owner, token),
          since: Date.now(),
        };
      },
      async create(creation) {
        const accepted = await provider.create(creation);
        const { properties } = creation;
        const resource = await finish(accepted, createdProperties(provider, properties), properties, accepted.ready);
        if (!provider.claims) alive.add(resource.id);
        return { accepted, resource };
      },
      update: (resource, written) => finish(resource, resource.properties, checkProperties(schema, written), true),
      read: (resource) => provider.read({ ...context(resource), ...resource }),
      list: () => provider.list(context()),
      async delete(resource) {
        await provider.delete({ ...context(resource), ...resource });
        alive.delete(resource.id);
      },
    };
  };
}

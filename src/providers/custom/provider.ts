import { HOUR, MINUTE, SECOND } from '../../core/clock.ts';
import type { Provider } from '../provider.ts';

const operations = () => import('./operations.ts');

/** A resource whose create, update and delete are the user's own code, behind a function or a topic. */
export function customResourceProvider(type: string): Provider {
  return {
    type,
    identity: { by: 'handler' },
    ref: 'ready',
    attributes: {},
    otherAttributes: { from: 'ready', changesWith: 'any' },
    mayBeReplacedBy: 'any',
    immutable: ['ServiceToken'],
    literalReferences: true,
    unreadable: 'a custom resource has no call that reads it',
    needsReady: true,
    runsCode: 'as-handler',
    readyAfter: 5 * SECOND,
    // ServiceTimeout, at most four hours, is the real limit.
    timeout: 5 * HOUR,
    warnAfter: 5 * MINUTE,
    createdWith: [],
    reconciled: [],
    byHandler: () => true,
    create: async (creation) => (await operations()).create(type, creation),
    resume: async (creation) => (await operations()).resume(creation),
    reconcile: async (change) => (await operations()).update(type, change),
    delete: async (resource) => (await operations()).remove(type, resource),
    // The protocol has no way to look: what is recorded is taken to exist.
    read: async ({ id, ref, attributes }) => ({ id, ref, attributes, properties: {} }),
    find: async () => undefined,
    list: async () => [],
  };
}

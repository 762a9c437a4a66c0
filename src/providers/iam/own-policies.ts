// The policies among a role's, user's or group's own properties. Other resources add more, which must be left alone.
import type { Aws } from '../../aws/aws.ts';
import { allFinished, unique } from '../../core/collections.ts';
import type { Role } from '../../schema/generated/aws-iam.ts';
import type { Facet } from '../define.ts';
import { facetsOf } from '../parts/facets.ts';
import type { Change, Existing } from '../provider.ts';
import {
  attach,
  claimOf,
  detach,
  getInline,
  type Kind,
  livePolicies,
  type Place,
  putInline,
  removeInline,
  reportable,
} from './principals.ts';

type Holder = Pick<Role, 'Policies' | 'ManagedPolicyArns'>;

/** How many managed policies a principal may have, unless the account's quota was raised. */
const ATTACHMENT_QUOTA = 10;

const exceedsQuota = ({ previous, properties }: Change<Holder>) =>
  unique([...(previous.ManagedPolicyArns ?? []), ...(properties.ManagedPolicyArns ?? [])]).length > ATTACHMENT_QUOTA;

async function remove(aws: Aws, { inline, managed }: { inline: Place[]; managed: Place[] }) {
  await allFinished<unknown>([
    ...inline.map((place) => removeInline(aws, place)),
    ...managed.map((place) => detach(aws, place)),
  ]);
}

export class OwnPolicies {
  constructor(private readonly kind: Kind) {}

  claims(name: string, properties: Holder): string[] {
    const { inline, managed } = this.#declared(name, properties);
    return [...inline, ...managed].map(claimOf);
  }

  facets(): Facet<Holder>[] {
    return [this.#inline(), this.#managed({ removeFirst: false }), this.#managed({ removeFirst: true })];
  }

  async read({ aws, id, properties, heldByAnother }: Existing<Holder>) {
    const [live, declared] = [await livePolicies(aws, { kind: this.kind, name: id }), this.#declared(id, properties)];
    const inline = await allFinished(
      reportable(live.inline, declared.inline, heldByAnother).map(async (place) => {
        const PolicyDocument = await getInline(aws, place);
        return PolicyDocument === undefined ? [] : [{ PolicyName: place.policy, PolicyDocument }];
      }),
    );
    const managed = reportable(live.managed, declared.managed, heldByAnother);
    return { Policies: inline.flat(), ManagedPolicyArns: managed.map(({ policy }) => policy) };
  }

  removeDeclared(aws: Aws, name: string, properties: Holder): Promise<void> {
    return remove(aws, this.#declared(name, properties));
  }

  async removeAll(aws: Aws, name: string): Promise<void> {
    await remove(aws, await livePolicies(aws, { kind: this.kind, name }));
  }

  #on(name: string, policy: string): Place {
    return { kind: this.kind, name, policy };
  }

  #declared(name: string, { Policies = [], ManagedPolicyArns = [] }: Holder) {
    return {
      inline: Policies.map(({ PolicyName }) => this.#on(name, PolicyName)),
      managed: ManagedPolicyArns.map((arn) => this.#on(name, arn)),
    };
  }

  #inline(): Facet<Holder> {
    return facetsOf<Holder>().members('Policies', {
      key: ({ PolicyName }) => PolicyName.toLowerCase(),
      put: ({ PolicyName, PolicyDocument }, { aws, id }) => putInline(aws, this.#on(id, PolicyName), PolicyDocument),
      remove: async ({ PolicyName }, { aws, id, heldByAnother }) => {
        if (!heldByAnother(claimOf(this.#on(id, PolicyName)))) await removeInline(aws, this.#on(id, PolicyName));
      },
    });
  }

  /** Running code keeps its permissions throughout, unless the old policies and the new would not fit together. */
  #managed({ removeFirst }: { removeFirst: boolean }): Facet<Holder> {
    return {
      ...facetsOf<Holder>().members('ManagedPolicyArns', {
        key: (arn) => arn.toLowerCase(),
        put: (arn, { aws, id }) => attach(aws, this.#on(id, arn)),
        remove: async (arn, { aws, id, heldByAnother }) => {
          if (!heldByAnother(claimOf(this.#on(id, arn)))) await detach(aws, this.#on(id, arn));
        },
        removeFirst,
      }),
      when: (change) => exceedsQuota(change) === removeFirst,
    };
  }
}

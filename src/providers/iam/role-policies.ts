// A role's own policies. Policy and ManagedPolicy resources add others to the same role, which must be left alone.
import { ListAttachedRolePoliciesCommand, ListRolePoliciesCommand } from '@aws-sdk/client-iam';
import type { Aws } from '../../aws/aws.ts';
import { iam } from '../../aws/services/iam.ts';
import { allFinished, unique } from '../../core/collections.ts';
import type { Role } from '../../schema/generated/aws-iam.ts';
import type { Facet } from '../define.ts';
import { facetsOf } from '../parts/facets.ts';
import type { Change, Existing } from '../provider.ts';
import { attach, claimOf, detach, getInline, type Place, putInline, removeInline, reportable } from './principals.ts';

/** How many managed policies a role may have, unless the account's quota was raised. */
const ATTACHMENT_QUOTA = 10;

interface RolePolicies {
  readonly inline: Place[];
  readonly managed: Place[];
}

const on = (name: string, policy: string): Place => ({ kind: 'Roles', name, policy });

export function declaredPolicies(role: string, { Policies = [], ManagedPolicyArns = [] }: Role): RolePolicies {
  return {
    inline: Policies.map(({ PolicyName }) => on(role, PolicyName)),
    managed: ManagedPolicyArns.map((arn) => on(role, arn)),
  };
}

export async function livePolicies(aws: Aws, RoleName: string): Promise<RolePolicies> {
  const names = await aws.all(
    iam,
    (Marker) => new ListRolePoliciesCommand({ RoleName, Marker }),
    (page) => [page.PolicyNames, page.Marker],
  );
  const attached = await aws.all(
    iam,
    (Marker) => new ListAttachedRolePoliciesCommand({ RoleName, Marker }),
    (page) => [page.AttachedPolicies?.flatMap(({ PolicyArn }) => PolicyArn ?? []), page.Marker],
  );
  return { inline: names.map((name) => on(RoleName, name)), managed: attached.map((arn) => on(RoleName, arn)) };
}

export async function removePolicies(aws: Aws, { inline, managed }: RolePolicies) {
  await allFinished<unknown>([
    ...inline.map((place) => removeInline(aws, place)),
    ...managed.map((place) => detach(aws, place)),
  ]);
}

export async function readPolicies({ aws, id, properties, heldByAnother }: Existing<Role>) {
  const [live, declared] = [await livePolicies(aws, id), declaredPolicies(id, properties)];
  const inline = await allFinished(
    reportable(live.inline, declared.inline, heldByAnother).map(async (place) => {
      const PolicyDocument = await getInline(aws, place);
      return PolicyDocument === undefined ? [] : [{ PolicyName: place.policy, PolicyDocument }];
    }),
  );
  const managed = reportable(live.managed, declared.managed, heldByAnother);
  return { Policies: inline.flat(), ManagedPolicyArns: managed.map(({ policy }) => policy) };
}

const inlinePolicies = facetsOf<Role>().members('Policies', {
  key: ({ PolicyName }) => PolicyName.toLowerCase(),
  put: ({ PolicyName, PolicyDocument }, { aws, id }) => putInline(aws, on(id, PolicyName), PolicyDocument),
  async remove({ PolicyName }, { aws, id, heldByAnother }) {
    if (!heldByAnother(claimOf(on(id, PolicyName)))) await removeInline(aws, on(id, PolicyName));
  },
});

const exceedsQuota = ({ previous, properties }: Change<Role>) =>
  unique([...(previous.ManagedPolicyArns ?? []), ...(properties.ManagedPolicyArns ?? [])]).length > ATTACHMENT_QUOTA;

/** Running code keeps its permissions throughout, unless the old policies and the new would not fit together. */
const managedPolicies = (removeFirst: boolean): Facet<Role> => ({
  ...facetsOf<Role>().members('ManagedPolicyArns', {
    key: (arn) => arn.toLowerCase(),
    put: (arn, { aws, id }) => attach(aws, on(id, arn)),
    async remove(arn, { aws, id, heldByAnother }) {
      if (!heldByAnother(claimOf(on(id, arn)))) await detach(aws, on(id, arn));
    },
    removeFirst,
  }),
  when: (change) => exceedsQuota(change) === removeFirst,
});

export const policyFacets = [inlinePolicies, managedPolicies(false), managedPolicies(true)];

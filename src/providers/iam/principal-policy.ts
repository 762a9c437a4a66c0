// RolePolicy, UserPolicy and GroupPolicy: one inline policy on one principal.
import { CrowflyError } from '../../core/errors.ts';
import type { GroupPolicy, RolePolicy, UserPolicy } from '../../schema/generated/aws-iam.ts';
import { defineProvider } from '../define.ts';
import { facetsOf } from '../parts/facets.ts';
import type { Context, Physical } from '../provider.ts';
import { PROPAGATION } from './common.ts';
import { allInlinePolicies, claimOf, getInline, type Place, putInline, removeInline } from './principals.ts';

type PrincipalPolicy = Partial<RolePolicy & UserPolicy & GroupPolicy>;

function identify({ policy, name }: Place): Physical<never> {
  const id = `${policy}|${name}`;
  return { id, ref: id, attributes: {} };
}

async function put({ aws }: Context, place: Place, { PolicyDocument }: PrincipalPolicy) {
  if (PolicyDocument === undefined) {
    throw new CrowflyError({
      code: 'invalid-property',
      summary: `policy "${place.policy}" has no PolicyDocument`,
      next: 'give it one, or remove it from the app.',
    });
  }
  await putInline(aws, place, PolicyDocument);
}

function policyOn(principal: 'Role' | 'User' | 'Group') {
  const [kind, holder] = [`${principal}s`, `${principal}Name`] as const;
  const declared = (properties: PrincipalPolicy): Place => ({
    kind,
    name: properties[holder] ?? '',
    policy: properties.PolicyName ?? '',
  });
  function placeOf(id: string): Place {
    const bar = id.lastIndexOf('|');
    return { kind, name: id.slice(bar + 1), policy: id.slice(0, bar) };
  }

  return defineProvider<PrincipalPolicy, never>({
    type: `AWS::IAM::${principal}Policy`,
    identity: { by: 'place', within: [holder], shared: true },
    ref: 'ready',
    attributes: {},
    readyAfter: PROPAGATION,
    createdWith: [holder, 'PolicyName', 'PolicyDocument'],
    facets: [
      facetsOf<PrincipalPolicy>().together(['PolicyDocument'], (change) =>
        put(change, placeOf(change.id), change.properties),
      ),
    ],
    claims: (properties) => [claimOf(declared(properties))],

    async create(creation) {
      await put(creation, declared(creation.properties), creation.properties);
      return identify(declared(creation.properties));
    },

    async read({ aws, id }) {
      const place = placeOf(id);
      const PolicyDocument = await getInline(aws, place);
      if (PolicyDocument === undefined) return undefined;
      return { ...identify(place), properties: { [holder]: place.name, PolicyName: place.policy, PolicyDocument } };
    },

    find: async ({ aws, properties }) =>
      (await getInline(aws, declared(properties))) === undefined ? undefined : identify(declared(properties)),

    list: async ({ aws }) =>
      (await allInlinePolicies(aws)).filter((place) => place.kind === kind).map((place) => identify(place).id),

    async delete({ aws, id, heldByAnother }) {
      if (!heldByAnother(claimOf(placeOf(id)))) await removeInline(aws, placeOf(id));
    },
  });
}

export const principalPolicies = [policyOn('Role'), policyOn('User'), policyOn('Group')];

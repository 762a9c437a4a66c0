import { CrowflyError } from '../../core/errors.ts';
import type { Policy, PolicyAttribute } from '../../schema/generated/aws-iam.ts';
import { defineProvider } from '../define.ts';
import { attachment } from '../parts/attachment.ts';
import { facetsOf } from '../parts/facets.ts';
import { PROPAGATION } from './common.ts';
import {
  allInlinePolicies,
  claimOf,
  getInline,
  KINDS,
  namesByKind,
  type Place,
  principalsOf,
  putInline,
  removeInline,
} from './principals.ts';

const onPrincipals = attachment<Policy, Place>({
  where: ['PolicyName', ...KINDS],
  targets: ({ PolicyName: policy, ...lists }) =>
    policy === undefined ? [] : principalsOf(lists).map((principal) => ({ ...principal, policy })),
  claim: claimOf,
  get: (place, { aws }) => getInline(aws, place),
  put: (place, document, { aws }) => putInline(aws, place, document),
  remove: (place, { aws }) => removeInline(aws, place),
});

const hasPrincipal = facetsOf<Policy>().together(['PolicyName', ...KINDS], async ({ properties }) => {
  if (principalsOf(properties).length > 0) return;
  throw new CrowflyError({
    code: 'invalid-property',
    summary: `policy "${properties.PolicyName}" has no Roles, Users or Groups`,
    detail: 'An inline policy exists only as part of a role, user or group.',
    next: 'attach it to one, or remove it from the app.',
  });
});

export const policy = defineProvider<Policy, PolicyAttribute>({
  type: 'AWS::IAM::Policy',
  identity: { by: 'place', within: KINDS, shared: true },
  readyAfter: PROPAGATION,
  ...onPrincipals.provider,
  facets: [hasPrincipal, ...onPrincipals.provider.facets],

  async read({ id, ref, attributes, properties, ...context }) {
    const found = await onPrincipals.documents(properties, context);
    if (!found[0]) return undefined;
    const principals = namesByKind(found.map(({ target }) => target));
    const { PolicyName } = properties;
    return { id, ref, attributes, properties: { ...principals, PolicyName, PolicyDocument: found[0].document } };
  },

  list: async ({ aws }) => (await allInlinePolicies(aws)).map(claimOf),
});

import { GetAccountAuthorizationDetailsCommand, type PolicyDetail } from '@aws-sdk/client-iam';
import { iam } from '../../aws/services/iam.ts';
import { CrowflyError } from '../../core/errors.ts';
import type { Policy, PolicyAttribute } from '../../schema/generated/aws-iam.ts';
import { defineProvider } from '../define.ts';
import { attachment } from '../parts/attachment.ts';
import { facetsOf } from '../parts/facets.ts';
import { PROPAGATION } from './common.ts';
import {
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

const claimsOn = (kind: Place['kind'], name = '', policies: PolicyDetail[] = []) =>
  policies.map(({ PolicyName = '' }) => claimOf({ kind, name, policy: PolicyName }));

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

  list: ({ aws }) =>
    aws.all(
      iam,
      (Marker) => new GetAccountAuthorizationDetailsCommand({ Marker, Filter: ['Role', 'User', 'Group'] }),
      ({ RoleDetailList = [], UserDetailList = [], GroupDetailList = [], Marker }) => [
        [
          ...RoleDetailList.flatMap((role) => claimsOn('Roles', role.RoleName, role.RolePolicyList)),
          ...UserDetailList.flatMap((user) => claimsOn('Users', user.UserName, user.UserPolicyList)),
          ...GroupDetailList.flatMap((group) => claimsOn('Groups', group.GroupName, group.GroupPolicyList)),
        ],
        Marker,
      ],
    ),
});

import type { UserToGroupAddition, UserToGroupAdditionAttribute } from '../../schema/generated/aws-iam.ts';
import { defineProvider } from '../define.ts';
import { facetsOf } from '../parts/facets.ts';
import type { Context, Creation, Physical } from '../provider.ts';
import { PROPAGATION } from './common.ts';
import {
  allMemberships,
  isAmong,
  type Membership,
  membershipClaim,
  membershipsOfGroup,
  moveMemberships,
} from './memberships.ts';

const declared = ({ GroupName, Users = [] }: Partial<UserToGroupAddition>): Membership[] =>
  GroupName === undefined ? [] : Users.map((UserName) => ({ GroupName, UserName }));

const claims = (properties: UserToGroupAddition) => declared(properties).map(membershipClaim);

/** IAM has no such object, so the id is the claim of its first member at creation. */
function identify({ properties, token }: Creation<UserToGroupAddition>): Physical<UserToGroupAdditionAttribute> {
  const [id = token] = claims(properties);
  return { id, ref: id, attributes: { Id: id } };
}

async function presentUsers({ aws }: Context, properties: UserToGroupAddition) {
  const live = await membershipsOfGroup(aws, properties.GroupName);
  return declared(properties).flatMap((membership) => (isAmong(live, membership) ? membership.UserName : []));
}

const members = facetsOf<UserToGroupAddition>().together(['GroupName', 'Users'], (change) =>
  moveMemberships(change, declared(change.previous), declared(change.properties)),
);

export const userToGroupAddition = defineProvider<UserToGroupAddition, UserToGroupAdditionAttribute>({
  type: 'AWS::IAM::UserToGroupAddition',
  identity: { by: 'place', within: ['GroupName'], shared: true },
  ref: 'ready',
  attributes: { Id: { from: 'ready' } },
  readyAfter: PROPAGATION,
  createdWith: [],
  facets: [members],
  claims,

  create: async (creation) => identify(creation),

  async read(resource) {
    const { id, ref, attributes, properties } = resource;
    const Users = await presentUsers(resource, properties);
    if (Users.length === 0 && properties.Users.length > 0) return undefined;
    return { id, ref, attributes, properties: { GroupName: properties.GroupName, Users } };
  },

  find: async (creation) =>
    (await presentUsers(creation, creation.properties)).length > 0 ? identify(creation) : undefined,

  list: async ({ aws }) => (await allMemberships(aws)).map(membershipClaim),

  delete: (resource) => moveMemberships(resource, declared(resource.properties), []),
});

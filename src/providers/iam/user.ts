import {
  CreateUserCommand,
  DeleteUserCommand,
  DeleteUserPermissionsBoundaryCommand,
  GetUserCommand,
  type User as LiveUser,
  PutUserPermissionsBoundaryCommand,
  TagUserCommand,
  UntagUserCommand,
  UpdateUserCommand,
} from '@aws-sdk/client-iam';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { iam } from '../../aws/services/iam.ts';
import type { User, User_LoginProfile, UserAttribute } from '../../schema/generated/aws-iam.ts';
import { defineProvider } from '../define.ts';
import { facetsOf } from '../parts/facets.ts';
import { explaining } from '../parts/refusals.ts';
import { pick, unlessEmpty } from '../parts/shapes.ts';
import { tagList, tagsFacet, usersTags } from '../parts/tags.ts';
import type { Existing, Physical } from '../provider.ts';
import { removeAccessKeys } from './access-key.ts';
import { deleteClearing, iamArn, PROPAGATION, userNames } from './common.ts';
import { getLoginProfile, loginProfile, removeLoginProfile } from './login-profile.ts';
import { endMemberships, isAmong, membershipClaim, membershipsOfUser, moveMemberships } from './memberships.ts';
import { OwnPolicies } from './own-policies.ts';

function identify({ UserName, Arn }: LiveUser): Physical<UserAttribute> {
  const name = present(UserName, "the user's name");
  return { id: name, ref: name, attributes: { Arn } };
}

const getUser = async (aws: Aws, UserName: string) =>
  (await aws.sendIfExists(iam, new GetUserCommand({ UserName })))?.User;

const declaredGroups = (UserName: string, { Groups = [] }: User) =>
  Groups.map((GroupName) => ({ GroupName, UserName }));

/** Its own in the template's order, then those that no other resource holds. */
async function readGroups({ aws, id, properties, heldByAnother }: Existing<User>) {
  const [live, declared] = [await membershipsOfUser(aws, id), declaredGroups(id, properties)];
  const added = live.filter((one) => !isAmong(declared, one) && !heldByAnother(membershipClaim(one)));
  return [...declared.filter((one) => isAmong(live, one)), ...added].map(({ GroupName }) => GroupName);
}

const policies = new OwnPolicies('Users');
const facets = facetsOf<User>();

const boundary = facets.putOrRemove('PermissionsBoundary', {
  put: (PermissionsBoundary, { aws, id }) =>
    aws.send(iam, new PutUserPermissionsBoundaryCommand({ UserName: id, PermissionsBoundary })),
  remove: ({ aws, id }) => aws.sendIfExists(iam, new DeleteUserPermissionsBoundaryCommand({ UserName: id })),
});

const path = facets.together(['Path'], async (change) => {
  const { Path: NewPath = '/' } = change.properties;
  await change.aws.send(iam, new UpdateUserCommand({ UserName: change.id, NewPath }));
  return { attributes: { Arn: iamArn(change, `user${NewPath}${change.id}`) } };
});

const groups = facets.together(['Groups'], (change) =>
  moveMemberships(change, declaredGroups(change.id, change.previous), declaredGroups(change.id, change.properties)),
);

const tags = tagsFacet<User>({
  add: (Tags, { aws, id }) => aws.send(iam, new TagUserCommand({ UserName: id, Tags })),
  remove: (TagKeys, { aws, id }) => aws.send(iam, new UntagUserCommand({ UserName: id, TagKeys })),
});

export const user = defineProvider<User, UserAttribute>({
  type: 'AWS::IAM::User',
  identity: { by: 'name', property: 'UserName', generated: { maxLength: 64 } },
  ref: 'accepted',
  attributes: { Arn: { from: 'accepted', changesWith: ['Path'] } },
  readyAfter: PROPAGATION,
  sensitive: ['LoginProfile.Password'],
  createdWith: ['UserName', 'Path', 'PermissionsBoundary', 'Tags'],
  facets: [boundary, path, ...policies.facets(), groups, tags, loginProfile],
  alsoHolds: (properties, id) => [
    ...policies.claims(id, properties),
    ...declaredGroups(id, properties).map(membershipClaim),
  ],

  async create({ aws, name, properties }) {
    const given = { ...pick(properties, ['Path', 'PermissionsBoundary']), Tags: unlessEmpty(tagList(properties.Tags)) };
    const created = await aws.send(iam, new CreateUserCommand({ ...given, UserName: name }));
    return identify(present(created.User, 'the user'));
  },

  async read(resource) {
    const { aws, id } = resource;
    const live = await getUser(aws, id);
    if (!live) return undefined;
    const login = await getLoginProfile(aws, id);
    return {
      ...identify(live),
      properties: {
        ...pick(live, ['UserName', 'Path']),
        ...(await policies.read(resource)),
        Groups: await readGroups(resource),
        LoginProfile: login && (pick(login, ['PasswordResetRequired']) as User_LoginProfile),
        PermissionsBoundary: live.PermissionsBoundary?.PermissionsBoundaryArn,
        Tags: usersTags(live.Tags),
      },
    };
  },

  async find({ aws, name }) {
    const live = await getUser(aws, name);
    return live && identify(live);
  },

  list: ({ aws }) => userNames(aws),

  async delete({ aws, id, properties }) {
    await policies.removeDeclared(aws, id, properties);
    await endMemberships(aws, declaredGroups(id, properties));
    if (properties.LoginProfile) await removeLoginProfile(aws, id);
    const deletion = deleteClearing(aws, new DeleteUserCommand({ UserName: id }), async () => {
      await policies.removeAll(aws, id);
      await endMemberships(aws, await membershipsOfUser(aws, id));
      await removeLoginProfile(aws, id);
      await removeAccessKeys(aws, id);
    });
    await explaining(
      deletion,
      { code: 'DeleteConflictException' },
      {
        code: 'user-has-credentials',
        summary: `user ${id} still has credentials that crowfly does not remove`,
        next: 'remove its MFA devices, SSH keys, signing certificates and service credentials, then try again.',
      },
    );
  },
});

import {
  CreateRoleCommand,
  DeleteRoleCommand,
  DeleteRolePermissionsBoundaryCommand,
  GetRoleCommand,
  ListInstanceProfilesForRoleCommand,
  ListRolesCommand,
  type Role as LiveRole,
  PutRolePermissionsBoundaryCommand,
  RemoveRoleFromInstanceProfileCommand,
  TagRoleCommand,
  UntagRoleCommand,
  UpdateAssumeRolePolicyCommand,
  UpdateRoleCommand,
} from '@aws-sdk/client-iam';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { iam } from '../../aws/services/iam.ts';
import type { Role, RoleAttribute } from '../../schema/generated/aws-iam.ts';
import { defineProvider } from '../define.ts';
import { facetsOf } from '../parts/facets.ts';
import { keysOf, pick, text, unlessEmpty } from '../parts/shapes.ts';
import { tagList, tagsFacet, usersTags } from '../parts/tags.ts';
import type { Physical } from '../provider.ts';
import { decoded, deleteClearing, PROPAGATION } from './common.ts';
import { OwnPolicies } from './own-policies.ts';

const RESETS = { Description: '', MaxSessionDuration: 3600 };
const SETTINGS = keysOf(RESETS);

function identify({ RoleName, Arn, RoleId }: LiveRole): Physical<RoleAttribute> {
  const name = present(RoleName, "the role's name");
  return { id: name, ref: name, attributes: { Arn, RoleId } };
}

export const getRole = async (aws: Aws, RoleName: string) =>
  (await aws.sendIfExists(iam, new GetRoleCommand({ RoleName })))?.Role;

async function leaveInstanceProfiles(aws: Aws, RoleName: string) {
  const profiles = await aws.all(
    iam,
    (Marker) => new ListInstanceProfilesForRoleCommand({ RoleName, Marker }),
    (page) => [page.InstanceProfiles, page.Marker],
  );
  for (const { InstanceProfileName } of profiles) {
    await aws.sendIfExists(iam, new RemoveRoleFromInstanceProfileCommand({ RoleName, InstanceProfileName }));
  }
}

const policies = new OwnPolicies('Roles');
const facets = facetsOf<Role>();

const boundary = facets.putOrRemove('PermissionsBoundary', {
  put: (PermissionsBoundary, { aws, id }) =>
    aws.send(iam, new PutRolePermissionsBoundaryCommand({ RoleName: id, PermissionsBoundary })),
  remove: ({ aws, id }) => aws.sendIfExists(iam, new DeleteRolePermissionsBoundaryCommand({ RoleName: id })),
});

const trust = facets.together(['AssumeRolePolicyDocument'], async ({ aws, id, properties }) => {
  const PolicyDocument = text(properties.AssumeRolePolicyDocument);
  await aws.send(iam, new UpdateAssumeRolePolicyCommand({ RoleName: id, PolicyDocument }));
});

const settings = facets.merged(RESETS, async (patch, { aws, id, properties }) => {
  await aws.send(iam, new UpdateRoleCommand({ RoleName: id, ...pick(properties, SETTINGS), ...patch }));
});

const tags = tagsFacet<Role>({
  add: (Tags, { aws, id }) => aws.send(iam, new TagRoleCommand({ RoleName: id, Tags })),
  remove: (TagKeys, { aws, id }) => aws.send(iam, new UntagRoleCommand({ RoleName: id, TagKeys })),
});

export const role = defineProvider<Role, RoleAttribute>({
  type: 'AWS::IAM::Role',
  identity: { by: 'name', property: 'RoleName', generated: { maxLength: 64 } },
  ref: 'accepted',
  attributes: { Arn: { from: 'accepted' }, RoleId: { from: 'accepted' } },
  readyAfter: PROPAGATION,
  defaults: { Path: '/' },
  createdWith: ['RoleName', 'Path', 'AssumeRolePolicyDocument', 'PermissionsBoundary', 'Tags', ...SETTINGS],
  // An account that demands a boundary refuses other changes until the role has it.
  facets: [boundary, trust, settings, ...policies.facets(), tags],
  alsoHolds: (properties, id) => policies.claims(id, properties),

  async create({ aws, name, properties }) {
    const created = await aws.send(
      iam,
      new CreateRoleCommand({
        ...pick(properties, ['Path', 'PermissionsBoundary', ...SETTINGS]),
        RoleName: name,
        AssumeRolePolicyDocument: text(properties.AssumeRolePolicyDocument),
        Tags: unlessEmpty(tagList(properties.Tags)),
      }),
    );
    return identify(present(created.Role, 'the role'));
  },

  async read(resource) {
    const live = await getRole(resource.aws, resource.id);
    return (
      live && {
        ...identify(live),
        properties: {
          ...pick(live, ['RoleName', 'Path', 'MaxSessionDuration']),
          ...(await policies.read(resource)),
          Description: live.Description ?? '',
          AssumeRolePolicyDocument: decoded(live.AssumeRolePolicyDocument),
          PermissionsBoundary: live.PermissionsBoundary?.PermissionsBoundaryArn,
          Tags: usersTags(live.Tags),
        },
      }
    );
  },

  async find({ aws, name }) {
    const live = await getRole(aws, name);
    return live && identify(live);
  },

  list: ({ aws }) =>
    aws.all(
      iam,
      (Marker) => new ListRolesCommand({ Marker, MaxItems: 1000 }),
      (page) => [page.Roles?.map((live) => identify(live).id), page.Marker],
    ),

  async delete({ aws, id, properties }) {
    await policies.removeDeclared(aws, id, properties);
    await deleteClearing(aws, new DeleteRoleCommand({ RoleName: id }), async () => {
      await policies.removeAll(aws, id);
      await leaveInstanceProfiles(aws, id);
    });
  },
});

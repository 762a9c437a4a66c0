import {
  AddRoleToInstanceProfileCommand,
  CreateInstanceProfileCommand,
  DeleteInstanceProfileCommand,
  GetInstanceProfileCommand,
  ListInstanceProfilesCommand,
  type InstanceProfile as LiveProfile,
  RemoveRoleFromInstanceProfileCommand,
} from '@aws-sdk/client-iam';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { iam } from '../../aws/services/iam.ts';
import { CrowflyError } from '../../core/errors.ts';
import type { InstanceProfile, InstanceProfileAttribute } from '../../schema/generated/aws-iam.ts';
import { defineProvider } from '../define.ts';
import { facetsOf } from '../parts/facets.ts';
import { pick } from '../parts/shapes.ts';
import type { Physical } from '../provider.ts';
import { deleteClearing, PROPAGATION, takeAway } from './common.ts';

function identify({ InstanceProfileName, Arn }: LiveProfile): Physical<InstanceProfileAttribute> {
  const name = present(InstanceProfileName, "the instance profile's name");
  return { id: name, ref: name, attributes: { Arn } };
}

const getProfile = async (aws: Aws, InstanceProfileName: string) =>
  (await aws.sendIfExists(iam, new GetInstanceProfileCommand({ InstanceProfileName })))?.InstanceProfile;

const rolesOf = (live: LiveProfile | undefined) => live?.Roles?.flatMap(({ RoleName }) => RoleName ?? []) ?? [];

async function removeRoles(aws: Aws, InstanceProfileName: string, roles: readonly string[]) {
  for (const RoleName of roles) {
    await takeAway(aws, new RemoveRoleFromInstanceProfileCommand({ InstanceProfileName, RoleName }));
  }
}

/** A profile holds one role, so whichever it has must go first. */
const role = facetsOf<InstanceProfile>().together(['Roles'], async ({ aws, id, properties: { Roles } }) => {
  if (Roles.length > 1) {
    throw new CrowflyError({
      code: 'invalid-property',
      summary: `Roles names ${Roles.length} roles, but an instance profile holds only one`,
      next: 'keep one of them.',
    });
  }
  const [RoleName] = Roles;
  const live = rolesOf(await getProfile(aws, id));
  if (live.some((name) => name.toLowerCase() === RoleName?.toLowerCase())) return;
  await removeRoles(aws, id, live);
  if (RoleName !== undefined)
    await aws.send(iam, new AddRoleToInstanceProfileCommand({ InstanceProfileName: id, RoleName }));
});

export const instanceProfile = defineProvider<InstanceProfile, InstanceProfileAttribute>({
  type: 'AWS::IAM::InstanceProfile',
  identity: { by: 'name', property: 'InstanceProfileName', generated: { maxLength: 128 } },
  // EC2 refuses a profile that has no role yet.
  ref: 'ready',
  attributes: { Arn: { from: 'ready' } },
  readyAfter: PROPAGATION,
  defaults: { Path: '/' },
  createdWith: ['InstanceProfileName', 'Path'],
  facets: [role],

  async create({ aws, name, properties: { Path } }) {
    const created = await aws.send(iam, new CreateInstanceProfileCommand({ InstanceProfileName: name, Path }));
    return identify(present(created.InstanceProfile, 'the instance profile'));
  },

  async read({ aws, id }) {
    const live = await getProfile(aws, id);
    if (!live) return undefined;
    return { ...identify(live), properties: { ...pick(live, ['InstanceProfileName', 'Path']), Roles: rolesOf(live) } };
  },

  async find({ aws, name }) {
    const live = await getProfile(aws, name);
    return live && identify(live);
  },

  list: ({ aws }) =>
    aws.all(
      iam,
      (Marker) => new ListInstanceProfilesCommand({ Marker, MaxItems: 1000 }),
      (page) => [page.InstanceProfiles?.map((live) => identify(live).id), page.Marker],
    ),

  delete: ({ aws, id }) =>
    deleteClearing(aws, new DeleteInstanceProfileCommand({ InstanceProfileName: id }), async () =>
      removeRoles(aws, id, rolesOf(await getProfile(aws, id))),
    ),
});

import {
  CreateServiceLinkedRoleCommand,
  DeleteServiceLinkedRoleCommand,
  GetServiceLinkedRoleDeletionStatusCommand,
  ListRolesCommand,
  UpdateRoleCommand,
} from '@aws-sdk/client-iam';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { iam } from '../../aws/services/iam.ts';
import { SECOND } from '../../core/clock.ts';
import { CrowflyError } from '../../core/errors.ts';
import type { ServiceLinkedRole, ServiceLinkedRoleAttribute } from '../../schema/generated/aws-iam.ts';
import { defineProvider } from '../define.ts';
import { facetsOf } from '../parts/facets.ts';
import type { Physical } from '../provider.ts';
import { PROPAGATION } from './common.ts';
import { getRole } from './role.ts';

const PATH = '/aws-service-role/';

const identify = (RoleName: string): Physical<ServiceLinkedRoleAttribute> => ({
  id: RoleName,
  ref: RoleName,
  attributes: { RoleName },
});

function namesUnder(aws: Aws, PathPrefix: string): Promise<string[]> {
  return aws.all(
    iam,
    (Marker) => new ListRolesCommand({ PathPrefix, Marker, MaxItems: 1000 }),
    ({ Roles = [], Marker }) => [
      Roles.flatMap(({ Path, RoleName }) => (Path?.startsWith(PathPrefix) && RoleName) || []),
      Marker,
    ],
  );
}

/**
 * The service chooses the name. An underscore comes before a suffix, and also within the name for one part of a
 * service, such as `ecs.application-autoscaling`.
 */
function isNameFor({ AWSServiceName = '', CustomSuffix }: ServiceLinkedRole, name: string): boolean {
  const parts = name.split('_');
  const stems = AWSServiceName.replace(/\.amazonaws\..*$/, '').includes('.') ? [1, 2] : [1];
  return stems.some((length) => parts.slice(length).join('_') === (CustomSuffix ?? ''));
}

/** The service decides, in the background, whether it still needs the role. */
function deleted(aws: Aws, name: string, DeletionTaskId: string | undefined) {
  return aws.until({ waitingFor: 'the service to give up its role', expected: 10 * SECOND }, async () => {
    const task = await aws.sendIfExists(iam, new GetServiceLinkedRoleDeletionStatusCommand({ DeletionTaskId }));
    if (!task) return !(await getRole(aws, name));
    if (task.Status !== 'FAILED') return task.Status === 'SUCCEEDED';
    const users = task.Reason?.RoleUsageList?.flatMap(({ Resources = [] }) => Resources) ?? [];
    throw new CrowflyError({
      code: 'role-in-use',
      summary: `the service would not give up role ${name}`,
      detail: [task.Reason?.Reason, ...users].filter(Boolean).join('\n'),
      next: 'delete what uses the role and try again, or keep the role with RemovalPolicy.RETAIN.',
    });
  });
}

const description = facetsOf<ServiceLinkedRole>().merged({ Description: '' }, async (patch, { aws, id }) => {
  await aws.send(iam, new UpdateRoleCommand({ RoleName: id, ...patch }));
});

export const serviceLinkedRole = defineProvider<ServiceLinkedRole, ServiceLinkedRoleAttribute>({
  type: 'AWS::IAM::ServiceLinkedRole',
  identity: { by: 'place', within: ['AWSServiceName'] },
  ref: 'accepted',
  attributes: { RoleName: { from: 'accepted' } },
  readyAfter: PROPAGATION,
  createdWith: ['AWSServiceName', 'CustomSuffix', 'Description'],
  facets: [description],

  async create({ aws, properties: { AWSServiceName, CustomSuffix, Description } }) {
    const { Role } = await aws.send(
      iam,
      new CreateServiceLinkedRoleCommand({ AWSServiceName, CustomSuffix, Description }),
    );
    return identify(present(Role?.RoleName, "the role's name"));
  },

  async read({ aws, id }) {
    const live = await getRole(aws, id);
    if (!live) return undefined;
    return {
      ...identify(id),
      properties: { AWSServiceName: live.Path?.split('/')[2], Description: live.Description ?? '' },
    };
  },

  async find({ aws, properties }) {
    const names = await namesUnder(aws, `${PATH}${properties.AWSServiceName}/`);
    const name = names.find((candidate) => isNameFor(properties, candidate));
    return name === undefined ? undefined : identify(name);
  },

  list: ({ aws }) => namesUnder(aws, PATH),

  async delete({ aws, id }) {
    const task = await aws.sendIfExists(iam, new DeleteServiceLinkedRoleCommand({ RoleName: id }));
    if (task) await deleted(aws, id, task.DeletionTaskId);
  },
});

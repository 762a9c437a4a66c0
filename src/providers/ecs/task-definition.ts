import {
  DeregisterTaskDefinitionCommand,
  DescribeTaskDefinitionCommand,
  ListTaskDefinitionsCommand,
  RegisterTaskDefinitionCommand,
  type RegisterTaskDefinitionRequest,
  RegisterTaskDefinitionRequest$,
  TaskDefinition$,
} from '@aws-sdk/client-ecs';
import { isAwsError } from '../../aws/aws-error.ts';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { ecs } from '../../aws/services/ecs.ts';
import { MINUTE } from '../../core/clock.ts';
import type { TaskDefinition, TaskDefinitionAttribute } from '../../schema/generated/aws-ecs.ts';
import { defineProvider } from '../define.ts';
import { fromApi, toApi } from '../parts/casing.ts';
import { pick } from '../parts/shapes.ts';
import { apiTags, ecsTags, templateTags } from './tags.ts';

const SAME_SHAPE = [
  'ContainerDefinitions',
  'Cpu',
  'EnableFaultInjection',
  'EphemeralStorage',
  'ExecutionRoleArn',
  'Family',
  'InferenceAccelerators',
  'IpcMode',
  'Memory',
  'NetworkMode',
  'PidMode',
  'PlacementConstraints',
  'RequiresCompatibilities',
  'RuntimePlatform',
  'TaskRoleArn',
  'TrustedExecutionConfiguration',
  'Volumes',
] as const;
const SPELLINGS = [
  'EFSVolumeConfiguration',
  'FSxWindowsFileServerVolumeConfiguration',
  'S3FilesVolumeConfiguration',
  'IAM',
];
/** How far this machine's clock may be from AWS's before signatures are refused. */
const CLOCK_SKEW = 15 * MINUTE;

const identify = (arn: string) => ({ id: arn, ref: arn, attributes: { TaskDefinitionArn: arn } });
const revisionOf = (arn: string) => Number(arn.slice(arn.lastIndexOf(':') + 1));

/** ECS has no error code for a task definition that is not there. */
function unlessMissing(error: unknown): undefined {
  const missing = /Unable to describe task definition|does not exist|process of being deleted/i;
  if (!isAwsError(error, 'ClientException', missing)) throw error;
}

const describe = (aws: Aws, arn: string) =>
  aws.send(ecs, new DescribeTaskDefinitionCommand({ taskDefinition: arn, include: ['TAGS'] })).catch(unlessMissing);

const activeRevisions = (aws: Aws, familyPrefix?: string) =>
  aws.all(
    ecs,
    (nextToken) => new ListTaskDefinitionsCommand({ familyPrefix, nextToken }),
    (page) => [page.taskDefinitionArns, page.nextToken],
  );

function proxyToApi({ ProxyConfiguration }: TaskDefinition) {
  if (!ProxyConfiguration) return undefined;
  const { ProxyConfigurationProperties: Properties, ...others } = ProxyConfiguration;
  return { ...others, Properties };
}

function propertiesOf(live: object): TaskDefinition {
  const shown = fromApi<TaskDefinition>(TaskDefinition$, live, SPELLINGS);
  const { ProxyConfiguration: proxy, Volumes } = shown;
  return {
    ...pick(shown, SAME_SHAPE),
    ProxyConfiguration: proxy && renamed(proxy, 'Properties', 'ProxyConfigurationProperties'),
    // Only EFS spells it so, which rules out a spelling for the whole shape.
    Volumes: Volumes?.map(({ EFSVolumeConfiguration: efs, ...volume }) => ({
      ...volume,
      ...(efs && { EFSVolumeConfiguration: renamed(efs, 'FileSystemId', 'FilesystemId') }),
    })),
  };
}

function renamed<Shape extends object>(shape: Shape, from: string, to: keyof Shape): Shape {
  return Object.fromEntries(Object.entries(shape).map(([key, value]) => [key === from ? to : key, value])) as Shape;
}

export const taskDefinition = defineProvider<TaskDefinition, TaskDefinitionAttribute>({
  type: 'AWS::ECS::TaskDefinition',
  identity: { by: 'assignment', property: 'Family', generated: { maxLength: 255 } },
  ref: 'accepted',
  attributes: { TaskDefinitionArn: { from: 'accepted' } },
  replacedBy: ['TrustedExecutionConfiguration'],
  createdWith: [...SAME_SHAPE, 'ProxyConfiguration', 'Tags'],
  facets: [ecsTags(({ id }) => id)],

  async create({ aws, name, properties, ownerTag }) {
    const input = toApi<RegisterTaskDefinitionRequest>(RegisterTaskDefinitionRequest$, {
      ...pick(properties, SAME_SHAPE),
      Family: name,
      ProxyConfiguration: proxyToApi(properties),
      Tags: [...(apiTags(properties.Tags) ?? []), ownerTag],
    });
    const made = await aws.send(ecs, new RegisterTaskDefinitionCommand(input));
    return identify(present(made.taskDefinition?.taskDefinitionArn, 'taskDefinitionArn'));
  },

  async read({ aws, id }) {
    const found = await describe(aws, id);
    if (found?.taskDefinition?.status !== 'ACTIVE') return undefined;
    return { ...identify(id), properties: { ...propertiesOf(found.taskDefinition), Tags: templateTags(found.tags) } };
  },

  async find({ aws, name, ownerTag, since }) {
    const newestFirst = (await activeRevisions(aws, name)).toSorted((a, b) => revisionOf(b) - revisionOf(a));
    for (const arn of newestFirst.filter((revision) => revision.includes(`/${name}:`))) {
      const found = await describe(aws, arn);
      if (found?.tags?.some(({ key, value }) => key === ownerTag.key && value === ownerTag.value)) return identify(arn);
      if (Number(found?.taskDefinition?.registeredAt) < since - CLOCK_SKEW) break;
    }
    return undefined;
  },

  list: ({ aws }) => activeRevisions(aws),

  async delete({ aws, id }) {
    await aws.send(ecs, new DeregisterTaskDefinitionCommand({ taskDefinition: id })).catch(unlessMissing);
  },
});

import { ECS } from '@aws-sdk/client-ecs';
import { ACCOUNT, tags, uniqueName } from '../../support/aws.js';
import { givenCluster, tagsOf } from '../../support/ecs.js';

const ROLE = `arn:aws:iam::${ACCOUNT}:role/tasks`;

async function observeCluster(sandbox, { id }) {
  const include = ['TAGS', 'SETTINGS', 'CONFIGURATIONS'];
  const [live] = (await sandbox.client(ECS).describeClusters({ clusters: [id], include })).clusters;
  if (live?.status !== 'ACTIVE') return undefined;
  return {
    insights: live.settings[0].value,
    logging: live.configuration?.executeCommandConfiguration?.logging,
    namespace: live.serviceConnectDefaults?.namespace,
    providers: live.capacityProviders ?? [],
    strategy: (live.defaultCapacityProviderStrategy ?? []).map((item) => `${item.capacityProvider}:${item.weight}`),
    tags: Object.entries(tagsOf(live.tags)),
  };
}

const capacity = (...providers) => ({
  CapacityProviders: providers,
  DefaultCapacityProviderStrategy: [{ CapacityProvider: providers[0], Weight: providers.length }],
});

const clusterStep = (insights, logging, namespace, providers, stage) => ({
  properties: {
    ClusterSettings: [{ Name: 'containerInsights', Value: insights }],
    Configuration: { ExecuteCommandConfiguration: { Logging: logging } },
    ServiceConnectDefaults: { Namespace: namespace },
    ...capacity(...providers),
    Tags: tags({ stage }),
  },
  live: {
    insights,
    logging,
    namespace,
    providers,
    strategy: [`${providers[0]}:${providers.length}`],
    tags: [['stage', stage]],
  },
});

const EVERYTHING = {
  ContainerDefinitions: [
    {
      Name: 'web',
      Image: 'nginx',
      DockerLabels: { CamelCase: 'Stays', lower: 'too' },
      LogConfiguration: { LogDriver: 'awslogs', Options: { 'awslogs-group': 'Web' } },
      PortMappings: [{ ContainerPort: 80 }],
      Environment: [{ Name: 'MODE', Value: 'live' }],
    },
  ],
  Cpu: '256',
  Memory: '512',
  EnableFaultInjection: true,
  EphemeralStorage: { SizeInGiB: 30 },
  ExecutionRoleArn: ROLE,
  TaskRoleArn: ROLE,
  InferenceAccelerators: [{ DeviceName: 'one', DeviceType: 'eia2.medium' }],
  IpcMode: 'task',
  PidMode: 'task',
  NetworkMode: 'awsvpc',
  PlacementConstraints: [{ Type: 'memberOf', Expression: 'attribute:ecs.os-type == linux' }],
  ProxyConfiguration: { ContainerName: 'web', ProxyConfigurationProperties: [{ Name: 'AppPorts', Value: '80' }] },
  RequiresCompatibilities: ['EC2'],
  RuntimePlatform: { CpuArchitecture: 'ARM64' },
  Volumes: [
    { Name: 'efs', EFSVolumeConfiguration: { FilesystemId: 'fs-1', AuthorizationConfig: { IAM: 'ENABLED' } } },
    {
      Name: 'fsx',
      FSxWindowsFileServerVolumeConfiguration: {
        FileSystemId: 'fs-2',
        RootDirectory: 'share',
        AuthorizationConfig: { CredentialsParameter: 'login', Domain: 'example.com' },
      },
    },
    { Name: 'files', S3FilesVolumeConfiguration: { FileSystemArn: 'fs-3' } },
  ],
};

export const rows = [
  {
    type: 'AWS::ECS::Cluster',
    steps: () => [
      clusterStep('enabled', 'DEFAULT', 'one.local', ['FARGATE'], 'a'),
      clusterStep('enhanced', 'NONE', 'two.local', ['FARGATE_SPOT', 'FARGATE'], 'b'),
      {
        properties: {},
        live: { insights: 'disabled', logging: undefined, namespace: undefined, providers: [], strategy: [], tags: [] },
      },
    ],
    replacement: () => ({ ClusterName: uniqueName('named') }),
    observe: observeCluster,
  },
  {
    type: 'AWS::ECS::ClusterCapacityProviderAssociations',
    given: async (sandbox) => ({ cluster: await givenCluster(sandbox), other: await givenCluster(sandbox) }),
    steps: ({ cluster: Cluster }) => [
      { properties: { Cluster, ...capacity('FARGATE') }, live: { providers: ['FARGATE'], strategy: ['FARGATE:1'] } },
      {
        properties: { Cluster, ...capacity('FARGATE_SPOT', 'FARGATE') },
        live: { providers: ['FARGATE_SPOT', 'FARGATE'], strategy: ['FARGATE_SPOT:2'] },
      },
    ],
    cannot: { 'remove CapacityProviders': 'without any, nothing is associated' },
    replacement: ({ other }) => ({ Cluster: other, ...capacity('FARGATE') }),
    observe: (sandbox, resource) =>
      observeCluster(sandbox, resource).then((live) => (live.providers.length > 0 ? live : undefined)),
  },
  {
    type: 'AWS::ECS::TaskDefinition',
    given: () => ({ family: uniqueName('web') }),
    steps: ({ family }) => [
      {
        properties: { ...EVERYTHING, Family: family, Tags: tags({ stage: 'a' }) },
        live: {
          family,
          containerDefinitions: [
            {
              dockerLabels: { CamelCase: 'Stays', lower: 'too' },
              logConfiguration: { options: { 'awslogs-group': 'Web' } },
            },
          ],
          proxyConfiguration: { properties: [{ name: 'AppPorts', value: '80' }] },
          volumes: [
            { efsVolumeConfiguration: { fileSystemId: 'fs-1', authorizationConfig: { iam: 'ENABLED' } } },
            { fsxWindowsFileServerVolumeConfiguration: { fileSystemId: 'fs-2' } },
            { s3filesVolumeConfiguration: { fileSystemArn: 'fs-3' } },
          ],
          tags: [['stage', 'a']],
        },
      },
      { properties: { ...EVERYTHING, Family: family, Tags: tags({ team: 'b' }) }, live: { tags: [['team', 'b']] } },
      { properties: { ...EVERYTHING, Family: family }, live: { tags: [] } },
    ],
    replacement: ({ family }) => ({
      ...EVERYTHING,
      Family: family,
      TrustedExecutionConfiguration: { IsolationMode: 'CONFIDENTIAL_SANDBOX' },
    }),
    async observe(sandbox, { id }) {
      const live = await sandbox.client(ECS).describeTaskDefinition({ taskDefinition: id, include: ['TAGS'] });
      if (live.taskDefinition.status !== 'ACTIVE') return undefined;
      return { ...live.taskDefinition, tags: Object.entries(tagsOf(live.tags)) };
    },
  },
];

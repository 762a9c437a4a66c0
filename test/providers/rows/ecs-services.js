import { ElasticLoadBalancingV2 } from '@aws-sdk/client-elastic-load-balancing-v2';
import { ACCOUNT, tags, uniqueName } from '../../support/aws.js';
import { givenNetwork } from '../../support/ec2.js';
import { describeService, givenCluster, givenTaskDefinition, tagsOf } from '../../support/ecs.js';

const ROLE = `arn:aws:iam::${ACCOUNT}:role/ecs`;
// There is no such function, so its stage is one that these deployments never reach.
const HOOK = `arn:aws:lambda:us-east-1:${ACCOUNT}:function:hook`;

async function givenTargetGroup(sandbox, { vpc, subnetA, subnetB }) {
  const elb = sandbox.client(ElasticLoadBalancingV2);
  const Name = uniqueName('web');
  const [{ LoadBalancerArn }] = (await elb.createLoadBalancer({ Name, Subnets: [subnetA, subnetB] })).LoadBalancers;
  const http = { Protocol: 'HTTP', Port: 80 };
  const [{ TargetGroupArn }] = (await elb.createTargetGroup({ Name, VpcId: vpc, TargetType: 'ip', ...http }))
    .TargetGroups;
  await elb.createListener({ LoadBalancerArn, ...http, DefaultActions: [{ Type: 'forward', TargetGroupArn }] });
  return TargetGroupArn;
}

async function observe(sandbox, { ref }) {
  const live = await describeService(sandbox, ref);
  if (live.status !== 'ACTIVE') return undefined;
  // No read gives these back.
  const sent = (member) =>
    sandbox.calls.findLast(({ input }) => (input.serviceName ?? input.service) === live.serviceName && input[member])
      ?.input[member];
  return {
    ...live,
    tags: Object.entries(tagsOf(live.tags)),
    resolution: sent('monitoring')?.metricConfigurations[0].resolutionSeconds ?? 60,
    connectors: (sent('gatewayConnectors') ?? []).map(({ portName }) => portName),
  };
}

function full(given, n) {
  const pick = (...values) => values[n - 1];
  const [definition, subnet] = [pick(given.first, given.second), pick(given.subnetA, given.subnetB)];
  const port = `port${n}`;
  const on = n === 2;
  return {
    properties: {
      Cluster: given.cluster,
      TaskDefinition: definition,
      AvailabilityZoneRebalancing: pick('ENABLED', 'DISABLED'),
      CapacityProviderStrategy: [{ CapacityProvider: 'FARGATE', Weight: n }],
      DeploymentConfiguration: {
        MinimumHealthyPercent: 25 * n,
        DeploymentCircuitBreaker: { Enable: true, Rollback: on, ThresholdConfiguration: { Type: 'COUNT', Value: n } },
        Alarms: { AlarmNames: ['errors'], Enable: true, Rollback: on },
        Strategy: 'BLUE_GREEN',
        BakeTimeInMinutes: n,
        LifecycleHooks: [
          { HookTargetArn: HOOK, RoleArn: ROLE, LifecycleStages: ['RECONCILE_SERVICE'], HookDetails: { Version: n } },
        ],
      },
      DesiredCount: n + 1,
      EnableECSManagedTags: on,
      EnableExecuteCommand: on,
      ForceNewDeployment: { EnableForceNewDeployment: true, ForceNewDeploymentNonce: String(n) },
      GatewayConnectors: [{ PortName: port }],
      HealthCheckGracePeriodSeconds: 30 * n,
      LoadBalancers: [{ TargetGroupArn: given.targets, ContainerName: 'web', ContainerPort: 80 + n }],
      Monitoring: { MetricConfigurations: [{ MetricNames: ['CPUUtilization'], ResolutionSeconds: pick(60, 20) }] },
      NetworkConfiguration: { AwsvpcConfiguration: { Subnets: [subnet] } },
      PlacementConstraints: [{ Type: 'memberOf', Expression: `attribute:tier == ${n}` }],
      PlacementStrategies: [{ Type: 'binpack', Field: pick('cpu', 'memory') }],
      PlatformVersion: pick('1.3.0', '1.4.0'),
      PropagateTags: pick('SERVICE', 'TASK_DEFINITION'),
      ServiceConnectConfiguration: { Enabled: true, Namespace: port },
      ServiceRegistries: [{ RegistryArn: `arn:aws:servicediscovery:us-east-1:${ACCOUNT}:service/srv-${n}` }],
      VolumeConfigurations: [{ Name: 'data', ManagedEBSVolume: { RoleArn: ROLE, SizeInGiB: n } }],
      VpcLatticeConfigurations: [{ PortName: port, RoleArn: ROLE, TargetGroupArn: 'lattice' }],
      Tags: tags({ version: String(n) }),
    },
    unread: ['ForceNewDeployment', 'GatewayConnectors', 'Monitoring'],
    live: {
      taskDefinition: definition,
      runningCount: n + 1,
      deploymentConfiguration: { lifecycleHooks: [{ hookDetails: { Version: n } }] },
      placementStrategy: [{ field: pick('cpu', 'memory') }],
      deployments: [
        {
          rolloutState: 'COMPLETED',
          networkConfiguration: { awsvpcConfiguration: { subnets: [subnet] } },
          volumeConfigurations: [{ managedEBSVolume: { sizeInGiB: n } }],
        },
      ],
      resolution: pick(60, 20),
      connectors: [port],
      tags: [['version', String(n)]],
    },
  };
}

const RESET = {
  // These stay as they were.
  desiredCount: 3,
  availabilityZoneRebalancing: 'DISABLED',
  deploymentConfiguration: {
    minimumHealthyPercent: 50,
    deploymentCircuitBreaker: {
      enable: false,
      rollback: false,
      thresholdConfiguration: { type: 'BOUNDED_PERCENT', value: 50 },
    },
    alarms: { enable: false },
    strategy: 'ROLLING',
    bakeTimeInMinutes: 0,
    lifecycleHooks: [],
  },
  capacityProviderStrategy: [],
  enableECSManagedTags: false,
  enableExecuteCommand: false,
  healthCheckGracePeriodSeconds: 0,
  loadBalancers: [],
  placementConstraints: [],
  placementStrategy: [],
  platformVersion: 'LATEST',
  propagateTags: 'NONE',
  serviceRegistries: [],
  deployments: [
    { serviceConnectConfiguration: { enabled: false }, volumeConfigurations: [], vpcLatticeConfigurations: [] },
  ],
  resolution: 60,
  connectors: [],
  tags: [],
};

export const rows = [
  {
    type: 'AWS::ECS::Service',
    title: 'every setting',
    async given(sandbox) {
      const network = await givenNetwork(sandbox);
      return {
        ...network,
        cluster: await givenCluster(sandbox),
        targets: await givenTargetGroup(sandbox, network),
        first: await givenTaskDefinition(sandbox, 'web:1', { networkMode: 'awsvpc' }),
        second: await givenTaskDefinition(sandbox, 'web:2', { networkMode: 'awsvpc' }),
      };
    },
    steps(given) {
      const { Cluster, TaskDefinition, NetworkConfiguration } = full(given, 2).properties;
      const bare = { Cluster, TaskDefinition, NetworkConfiguration };
      return [full(given, 1), full(given, 2), { properties: bare, live: RESET, updateOnly: true }];
    },
    cannot: {
      'remove TaskDefinition': 'a service that has one cannot be without',
      'remove NetworkConfiguration': 'UpdateService has no value for none',
    },
    observe,
  },
  {
    type: 'AWS::ECS::Service',
    title: 'controllers, and a daemon',
    given: async (sandbox) => ({
      cluster: await givenCluster(sandbox),
      definition: await givenTaskDefinition(sandbox, 'web:1'),
    }),
    steps: ({ cluster, definition }) =>
      ['ECS', 'CODE_DEPLOY', undefined].map((Type) => ({
        properties: { Cluster: cluster, TaskDefinition: definition, ...(Type && { DeploymentController: { Type } }) },
        live: { deploymentController: { type: Type ?? 'ECS' }, runningCount: 1 },
      })),
    replacement: ({ cluster, definition }) => ({
      Cluster: cluster,
      TaskDefinition: definition,
      ServiceName: 'agent',
      LaunchType: 'EC2',
      SchedulingStrategy: 'DAEMON',
      Role: ROLE,
    }),
    observe,
  },
];

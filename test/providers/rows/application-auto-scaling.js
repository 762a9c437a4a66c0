import { ApplicationAutoScaling } from '@aws-sdk/client-application-auto-scaling';
import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { ACCOUNT, tags, uniqueName } from '../../support/aws.js';

const address = (table, kind = 'Read') => ({
  ServiceNamespace: 'dynamodb',
  ResourceId: `table/${table}`,
  ScalableDimension: `dynamodb:table:${kind}CapacityUnits`,
});

async function givenTable(sandbox) {
  const table = uniqueName('orders');
  await sandbox.client(DynamoDB).createTable({
    TableName: table,
    AttributeDefinitions: [{ AttributeName: 'id', AttributeType: 'S' }],
    KeySchema: [{ AttributeName: 'id', KeyType: 'HASH' }],
    ProvisionedThroughput: { ReadCapacityUnits: 5, WriteCapacityUnits: 5 },
  });
  return { table };
}

const suspended = (In, Out) => ({ DynamicScalingInSuspended: In, DynamicScalingOutSuspended: Out });
const morning = {
  ScheduledActionName: 'morning',
  Schedule: 'cron(0 8 * * ? *)',
  ScalableTargetAction: { MinCapacity: 4 },
};
const evening = {
  ScheduledActionName: 'evening',
  Schedule: 'cron(0 20 * * ? *)',
  ScalableTargetAction: { MaxCapacity: 6 },
};
const bounded = { ...morning, Timezone: 'Europe/Oslo', StartTime: '2090-01-01T00:00:00.000Z' };
const settings = (n) => ({
  MinCapacity: 1 + n,
  MaxCapacity: 10 + n,
  RoleARN: `arn:aws:iam::${ACCOUNT}:role/scale-${n}`,
});

const tracking = (TargetValue) => ({
  PolicyType: 'TargetTrackingScaling',
  TargetTrackingScalingPolicyConfiguration: {
    TargetValue,
    PredefinedMetricSpecification: { PredefinedMetricType: 'DynamoDBReadCapacityUtilization' },
  },
});
const stepping = (ScalingAdjustment) => ({
  PolicyType: 'StepScaling',
  StepScalingPolicyConfiguration: {
    AdjustmentType: 'ChangeInCapacity',
    StepAdjustments: [{ MetricIntervalLowerBound: 0, ScalingAdjustment }],
  },
});
const predicting = (TargetValue) => ({
  PolicyType: 'PredictiveScaling',
  PredictiveScalingPolicyConfiguration: {
    MetricSpecifications: [
      { TargetValue, PredefinedMetricPairSpecification: { PredefinedMetricType: 'ECSServiceCPUUtilization' } },
    ],
  },
});

export const rows = [
  {
    type: 'AWS::ApplicationAutoScaling::ScalableTarget',
    given: givenTable,
    steps: ({ table }) => [
      {
        properties: {
          ...address(table),
          ...settings(0),
          SuspendedState: { DynamicScalingInSuspended: true },
          ScheduledActions: [bounded],
          Tags: tags({ team: 'shop', tier: 'data' }),
        },
        live: { ...settings(0), actions: [bounded], tags: tags({ team: 'shop', tier: 'data' }) },
      },
      {
        properties: {
          ...address(table),
          ...settings(1),
          SuspendedState: { DynamicScalingOutSuspended: true },
          ScheduledActions: [evening, morning],
          Tags: tags({ team: 'till' }),
        },
        live: {
          ...settings(1),
          SuspendedState: suspended(false, true),
          actions: [evening, { ...morning, Timezone: null }],
          tags: tags({ team: 'till' }),
        },
        updateOnly: true,
      },
      {
        properties: { ...address(table), MinCapacity: 2, MaxCapacity: 11 },
        live: { ...settings(1), SuspendedState: suspended(false, false), actions: [], tags: [] },
        updateOnly: true,
      },
    ],
    replacement: ({ table }) => ({ ...address(table, 'Write'), ...settings(0) }),
    async observe(sandbox, { properties: { ServiceNamespace, ResourceId, ScalableDimension } }) {
      const client = sandbox.client(ApplicationAutoScaling);
      const query = { ServiceNamespace, ScalableDimension };
      const [target] = (await client.describeScalableTargets({ ...query, ResourceIds: [ResourceId] })).ScalableTargets;
      if (!target) return undefined;
      const { ScheduledActions } = await client.describeScheduledActions({ ...query, ResourceId });
      return {
        ...target,
        actions: ScheduledActions.map((action) => ({ Timezone: null, ...JSON.parse(JSON.stringify(action)) })),
        tags: tags((await client.listTagsForResource({ ResourceARN: target.ScalableTargetARN })).Tags),
      };
    },
  },
  {
    type: 'AWS::ApplicationAutoScaling::ScalingPolicy',
    async given(sandbox) {
      const { table } = await givenTable(sandbox);
      await sandbox.client(ApplicationAutoScaling).registerScalableTarget({ ...address(table), ...settings(0) });
      return { table };
    },
    steps: ({ table }) =>
      [stepping(1), stepping(2), predicting(40), predicting(50), tracking(50), tracking(70), stepping(3)].map(
        (policy) => ({
          properties: {
            PolicyName: 'reads/by use',
            ScalingTargetId: `table/${table}|dynamodb:table:ReadCapacityUnits|dynamodb`,
            ...policy,
          },
          live: { ...address(table), ...policy },
        }),
      ),
    replacement: ({ table }) => ({ PolicyName: 'renamed', ...address(table), ...tracking(60) }),
    async observe(sandbox, { ref }, { table }) {
      const { ScalingPolicies } = await sandbox.client(ApplicationAutoScaling).describeScalingPolicies(address(table));
      return ScalingPolicies.find(({ PolicyARN }) => PolicyARN === ref);
    },
  },
];

import { CloudWatch } from '@aws-sdk/client-cloudwatch';
import { ACCOUNT, ifExists, tags, uniqueName } from '../../support/aws.js';

const TAGS = [undefined, tags({ team: 'red', stage: 'test' }), tags({ team: 'blue' })];
const topic = (name) => `arn:aws:sns:us-east-1:${ACCOUNT}:${name}`;

const alarmOf =
  (kind) =>
  async (sandbox, { id }) => {
    const cloudWatch = sandbox.client(CloudWatch);
    const [live] = (await cloudWatch.describeAlarms({ AlarmNames: [id], AlarmTypes: [kind] }))[`${kind}s`];
    if (!live) return undefined;
    const { Tags } = await cloudWatch.listTagsForResource({ ResourceARN: live.AlarmArn });
    return { AlarmDescription: null, Statistic: null, ActionsSuppressor: null, ...live, Tags };
  };

const step = (properties, reset = {}) => ({ properties, live: { ...properties, ...reset } });

const common = (n) => ({
  AlarmDescription: `take ${n}`,
  ActionsEnabled: n === 2,
  AlarmActions: [topic(`alarm-${n}`)],
  OKActions: [topic(`ok-${n}`)],
  InsufficientDataActions: [topic(`unknown-${n}`)],
  ActionConfiguration: { AlarmTagsPropagation: { Enabled: n === 1 } },
  Tags: TAGS[n],
});
const CLEARED = { AlarmDescription: null, ActionsEnabled: true, AlarmActions: [], OKActions: [], Tags: [] };

const single = (n) => ({
  Namespace: `Shop${n}`,
  MetricName: `Orders${n}`,
  Dimensions: [{ Name: 'Shelf', Value: `s${n}` }],
  Period: 60 * n,
  Unit: n === 1 ? 'Count' : 'Seconds',
  Threshold: n - 1,
  EvaluationPeriods: n + 1,
  DatapointsToAlarm: n,
  ComparisonOperator: n === 1 ? 'GreaterThanThreshold' : 'LessThanThreshold',
  TreatMissingData: n === 1 ? 'breaching' : 'ignore',
});

const averaged = (n) => ({
  ...common(n),
  ...single(n),
  Statistic: n === 1 ? 'Average' : 'Sum',
  EvaluationWindow: n === 1 ? { SlidingWindow: {} } : { WallClockWindow: { Timezone: 'UTC' } },
  WarmUpConfiguration: { WarmUpPeriodDurationInMinutes: 5 * n },
});

const percentile = (n) => ({
  ...single(n),
  ExtendedStatistic: n === 1 ? 'p99' : 'tm90',
  EvaluateLowSampleCountPercentile: n === 1 ? 'ignore' : 'evaluate',
});

const anomalous = (n) => ({
  ComparisonOperator: 'GreaterThanUpperThreshold',
  EvaluationPeriods: 1,
  ThresholdMetricId: `band${n}`,
  Metrics: [
    {
      Id: 'm',
      ReturnData: true,
      MetricStat: { Metric: { Namespace: 'Shop', MetricName: 'Orders' }, Period: 60, Stat: 'Sum' },
    },
    { Id: `band${n}`, Expression: `ANOMALY_DETECTION_BAND(m, ${n})` },
  ],
});

const queried = (n) => ({ EvaluationCriteria: { PromQLCriteria: { Query: `up < ${n}` } }, EvaluationInterval: 60 * n });

const suppressed = (n, first, second) => ({
  ...common(n),
  AlarmRule: `ALARM("${first}") AND NOT OK(${second})`,
  ActionsSuppressor: first,
  ActionsSuppressorWaitPeriod: 10 * n,
  ActionsSuppressorExtensionPeriod: 20 * n,
});

const board = (markdown) => JSON.stringify({ widgets: [{ type: 'text', properties: { markdown } }] });

export const rows = [
  {
    type: 'AWS::CloudWatch::Alarm',
    observe: alarmOf('MetricAlarm'),
    steps: () => [
      step(averaged(1)),
      { ...step(averaged(2)), updateOnly: true },
      step(percentile(1), { ...CLEARED, Statistic: null }),
      ...[percentile(2), anomalous(1), anomalous(2), queried(1), queried(2)].map((properties) => ({
        ...step(properties),
        updateOnly: true,
      })),
      {
        properties: { ...single(1), Statistic: 'Sum', Metrics: [], ExtendedStatistic: '' },
        live: { Statistic: 'Sum', Threshold: 0 },
        unread: ['Metrics', 'ExtendedStatistic'],
      },
    ],
    replacement: () => ({ AlarmName: uniqueName('orders: too few'), ...percentile(1) }),
  },
  {
    type: 'AWS::CloudWatch::CompositeAlarm',
    async given(sandbox) {
      const names = { first: uniqueName('first'), second: uniqueName('second') };
      for (const AlarmName of Object.values(names)) {
        await sandbox.client(CloudWatch).putMetricAlarm({ AlarmName, ...percentile(1) });
      }
      return names;
    },
    observe: alarmOf('CompositeAlarm'),
    steps: ({ first, second }) => [
      step(suppressed(1, first, second)),
      { ...step(suppressed(2, second, first)), updateOnly: true },
      step({ AlarmRule: 'FALSE' }, { ...CLEARED, ActionsSuppressor: null }),
    ],
    replacement: () => ({ AlarmName: uniqueName('named'), AlarmRule: 'TRUE' }),
  },
  {
    type: 'AWS::CloudWatch::Dashboard',
    async observe(sandbox, { id }) {
      const cloudWatch = sandbox.client(CloudWatch);
      const live = await ifExists(cloudWatch.getDashboard({ DashboardName: id }));
      return live && { ...live, ...(await cloudWatch.listTagsForResource({ ResourceARN: live.DashboardArn })) };
    },
    steps: () => [
      ...[1, 2].map((n) => step({ DashboardBody: board(`# ${n}`), Tags: TAGS[n] })),
      step({ DashboardBody: board('plain') }, { Tags: [] }),
    ],
    replacement: () => ({ DashboardName: uniqueName('named'), DashboardBody: board('named') }),
  },
];

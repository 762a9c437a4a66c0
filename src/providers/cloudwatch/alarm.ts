import { PutMetricAlarmCommand, PutMetricAlarmInput$ } from '@aws-sdk/client-cloudwatch';
import { cloudWatch } from '../../aws/services/cloudwatch.ts';
import type { Alarm, AlarmAttribute } from '../../schema/generated/aws-cloudwatch.ts';
import { defineProvider } from '../define.ts';
import { toApi } from '../parts/casing.ts';
import { emptyUnlessGiven } from '../parts/readings.ts';
import { alarmOfKind } from './alarms.ts';

export const alarm = defineProvider<Alarm, AlarmAttribute>({
  type: 'AWS::CloudWatch::Alarm',
  reading: { unset: emptyUnlessGiven('AlarmActions', 'OKActions', 'InsufficientDataActions') },
  ...alarmOfKind<Alarm>({
    kind: 'MetricAlarm',
    settings: [
      'ActionConfiguration',
      'ActionsEnabled',
      'AlarmActions',
      'AlarmDescription',
      'ComparisonOperator',
      'DatapointsToAlarm',
      'Dimensions',
      'EvaluateLowSampleCountPercentile',
      'EvaluationCriteria',
      'EvaluationInterval',
      'EvaluationPeriods',
      'EvaluationWindow',
      'ExtendedStatistic',
      'InsufficientDataActions',
      'MetricName',
      'Metrics',
      'Namespace',
      'OKActions',
      'Period',
      'Statistic',
      'Threshold',
      'ThresholdMetricId',
      'TreatMissingData',
      'Unit',
      'WarmUpConfiguration',
    ],
    put: (aws, input) => aws.send(cloudWatch, new PutMetricAlarmCommand(toApi(PutMetricAlarmInput$, input))),
  }),
});

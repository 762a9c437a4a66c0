import { PutCompositeAlarmCommand } from '@aws-sdk/client-cloudwatch';
import { cloudWatch } from '../../aws/services/cloudwatch.ts';
import type { CompositeAlarm, CompositeAlarmAttribute } from '../../schema/generated/aws-cloudwatch.ts';
import { defineProvider } from '../define.ts';
import { emptyUnlessGiven } from '../parts/readings.ts';
import { alarmOfKind } from './alarms.ts';

export const compositeAlarm = defineProvider<CompositeAlarm, CompositeAlarmAttribute>({
  type: 'AWS::CloudWatch::CompositeAlarm',
  reading: { unset: emptyUnlessGiven('AlarmActions', 'OKActions', 'InsufficientDataActions') },
  deleteBefore: ['AWS::CloudWatch::Alarm'],
  ...alarmOfKind<CompositeAlarm>({
    kind: 'CompositeAlarm',
    settings: [
      'ActionConfiguration',
      'ActionsEnabled',
      'ActionsSuppressor',
      'ActionsSuppressorExtensionPeriod',
      'ActionsSuppressorWaitPeriod',
      'AlarmActions',
      'AlarmDescription',
      'AlarmRule',
      'InsufficientDataActions',
      'OKActions',
    ],
    put: (aws, input) => aws.send(cloudWatch, new PutCompositeAlarmCommand(input)),
  }),
});

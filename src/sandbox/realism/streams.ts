import { SECOND } from '../../core/clock.ts';
import { lifecycle } from './lifecycle.ts';

const CHANGES = [
  'IncreaseStreamRetentionPeriod',
  'DecreaseStreamRetentionPeriod',
  'StartStreamEncryption',
  'StopStreamEncryption',
  'EnableEnhancedMonitoring',
  'DisableEnhancedMonitoring',
  'UpdateShardCount',
  'UpdateStreamMode',
  'MergeShards',
  'SplitShard',
];

export const streamStates = lifecycle({
  nameMember: 'StreamName',
  nameIn: ({ StreamName, StreamARN }) => String(StreamName ?? StreamARN).replace(/^.*:stream\//, ''),
  statuses: {
    CREATING: { by: ['CreateStream'], lasts: 10 * SECOND },
    UPDATING: { by: CHANGES, lasts: 10 * SECOND },
    DELETING: { by: ['DeleteStream'], lasts: 5 * SECOND },
  },
  statusMember: 'StreamStatus',
  describedBy: ['DescribeStream', 'DescribeStreamSummary'],
  unseenBy: ['PutRecord', 'PutRecords', 'GetShardIterator'],
  inUse: (name, status) => ({
    code: 'ResourceInUseException',
    message: `Stream ${name} not ACTIVE, instead in state ${status}`,
  }),
});

import { GetBucketLoggingCommand, PutBucketLoggingCommand } from '@aws-sdk/client-s3';
import { s3 } from '../../../aws/services/s3.ts';
import { loosely } from '../../parts/shapes.ts';
import { setting } from './setting.ts';

export const logging = setting('LoggingConfiguration', {
  put(bucket, { DestinationBucketName = bucket.Bucket, LogFilePrefix = '', TargetObjectKeyFormat: format, ...rest }) {
    const LoggingEnabled = {
      ...rest,
      TargetBucket: DestinationBucketName,
      TargetPrefix: LogFilePrefix,
      TargetObjectKeyFormat: format && { ...format, SimplePrefix: format.SimplePrefix ? {} : undefined },
    };
    return new PutBucketLoggingCommand({ ...bucket, BucketLoggingStatus: loosely({ LoggingEnabled }) });
  },
  remove: (bucket) => new PutBucketLoggingCommand({ ...bucket, BucketLoggingStatus: {} }),
  async get(aws, bucket) {
    const { LoggingEnabled } = await aws.send(s3, new GetBucketLoggingCommand(bucket));
    if (!LoggingEnabled) return undefined;
    const { TargetBucket, TargetPrefix, TargetObjectKeyFormat: format } = LoggingEnabled;
    return {
      DestinationBucketName: TargetBucket,
      LogFilePrefix: TargetPrefix,
      TargetObjectKeyFormat: format && { ...format, SimplePrefix: format.SimplePrefix && {} },
    };
  },
});

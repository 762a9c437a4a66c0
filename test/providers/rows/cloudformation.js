import { S3 } from '@aws-sdk/client-s3';
import { ACCOUNT, ifExists } from '../../support/aws.js';

const Bucket = `crowfly-signals-${ACCOUNT}-us-east-1`;

const observe = (sandbox, { id }) => ifExists(sandbox.client(S3).headObject({ Bucket, Key: id }));

const live = { ContentLength: 0 };

export const rows = [
  { type: 'AWS::CloudFormation::WaitConditionHandle', steps: () => [{ properties: {}, live }], observe },
  {
    type: 'AWS::CloudFormation::WaitCondition',
    async given(sandbox) {
      const s3 = sandbox.client(S3);
      await s3.createBucket({ Bucket });
      await s3.putBucketVersioning({ Bucket, VersioningConfiguration: { Status: 'Enabled' } });
      await s3.putObject({ Bucket, Key: 'handles/given', Body: '{"Status":"SUCCESS","UniqueId":"one"}' });
      return { Handle: `${sandbox.endpoint}/${Bucket}/handles/given?X-Amz-Signature=0` };
    },
    steps: ({ Handle }) => [
      { properties: { Handle, Count: 1, Timeout: '5' }, live, unread: ['Handle', 'Count', 'Timeout'] },
    ],
    observe,
  },
];

import { S3 } from '@aws-sdk/client-s3';
import { SFN } from '@aws-sdk/client-sfn';
import { ACCOUNT, ifExists, tags, uniqueName } from '../../support/aws.js';

const role = (name) => `arn:aws:iam::${ACCOUNT}:role/${name}`;
const passing = (Result) => ({ StartAt: 'Only', States: { Only: { Type: 'Pass', Result, End: true } } });
const encryption = (n) => ({
  Type: 'CUSTOMER_MANAGED_KMS_KEY',
  KmsKeyId: `alias/key-${n}`,
  KmsDataKeyReusePeriodSeconds: 60 * n,
});

async function withTags(sandbox, resourceArn, live) {
  const found = await sandbox.client(SFN).listTagsForResource({ resourceArn });
  return { ...live, tags: found.tags.map(({ key, value }) => ({ Key: key, Value: value })) };
}

function configured(n, Level, tagged) {
  const logGroupArn = `arn:aws:logs:us-east-1:${ACCOUNT}:log-group:runs-${n}:*`;
  return {
    properties: {
      RoleArn: role(`runner-${n}`),
      DefinitionString: JSON.stringify(passing(n)),
      LoggingConfiguration: {
        Level,
        IncludeExecutionData: true,
        Destinations: [{ CloudWatchLogsLogGroup: { LogGroupArn: logGroupArn } }],
      },
      TracingConfiguration: { Enabled: n === 2 },
      EncryptionConfiguration: encryption(n),
      Tags: tagged,
    },
    live: {
      result: n,
      roleArn: role(`runner-${n}`),
      loggingConfiguration: { level: Level, destinations: [{ cloudWatchLogsLogGroup: { logGroupArn } }] },
      tracingConfiguration: { enabled: n === 2 },
      encryptionConfiguration: { kmsKeyId: `alias/key-${n}`, kmsDataKeyReusePeriodSeconds: 60 * n },
      tags: tagged,
    },
  };
}

const defined = (source, result) => ({
  properties: { RoleArn: role('runner'), ...source },
  live: { result },
  unread: [
    'DefinitionS3Location',
    'DefinitionSubstitutions',
    ...(source.DefinitionSubstitutions ? ['Definition'] : []),
  ],
});

export const rows = [
  {
    type: 'AWS::StepFunctions::StateMachine',
    async given(sandbox) {
      const Bucket = uniqueName('definitions');
      const s3 = sandbox.client(S3);
      await s3.createBucket({ Bucket });
      await s3.putObject({ Bucket, Key: 'a.json', Body: JSON.stringify(passing('@')).replace('"@"', '${count}') });
      const Body = 'StartAt: Only\nStates:\n  Only:\n    Type: Pass\n    Result: ${word}\n    End: true\n';
      await s3.putObject({ Bucket, Key: 'b.yaml', Body });
      return { Bucket };
    },
    async observe(sandbox, { id }) {
      const live = await ifExists(sandbox.client(SFN).describeStateMachine({ stateMachineArn: id }));
      return live && withTags(sandbox, id, { ...live, result: JSON.parse(live.definition).States.Only.Result });
    },
    steps: ({ Bucket }) => [
      configured(1, 'ERROR', tags({ team: 'red', stage: 'test' })),
      configured(2, 'ALL', tags({ team: 'blue' })),
      {
        properties: { RoleArn: role('runner'), Definition: passing('plain') },
        live: {
          result: 'plain',
          type: 'STANDARD',
          loggingConfiguration: { level: 'OFF' },
          tracingConfiguration: { enabled: false },
          encryptionConfiguration: { type: 'AWS_OWNED_KEY' },
          tags: [],
        },
      },
      defined({ Definition: passing('${word} ${other}'), DefinitionSubstitutions: { word: '$&' } }, '$& ${other}'),
      defined({ DefinitionS3Location: { Bucket, Key: 'a.json' }, DefinitionSubstitutions: { count: 0 } }, 0),
      defined({ DefinitionS3Location: { Bucket, Key: 'b.yaml' }, DefinitionSubstitutions: { word: 'yes' } }, 'yes'),
      defined({ DefinitionString: JSON.stringify(passing('last')) }, 'last'),
    ],
    replacement: () => ({
      StateMachineName: uniqueName('named'),
      StateMachineType: 'EXPRESS',
      RoleArn: role('runner'),
      Definition: passing('express'),
    }),
  },
  {
    type: 'AWS::StepFunctions::Activity',
    given: () => ({ Name: uniqueName('activity') }),
    async observe(sandbox, { id }) {
      const live = await ifExists(sandbox.client(SFN).describeActivity({ activityArn: id }));
      return live && withTags(sandbox, id, live);
    },
    steps: ({ Name }) =>
      [tags({ team: 'red', stage: 'test' }), tags({ team: 'blue' }), undefined].map((Tags) => ({
        properties: { Name, EncryptionConfiguration: encryption(1), ...(Tags && { Tags }) },
        live: { name: Name, encryptionConfiguration: { kmsKeyId: 'alias/key-1' }, tags: Tags ?? [] },
      })),
    replacement: () => ({ Name: uniqueName('other') }),
  },
];

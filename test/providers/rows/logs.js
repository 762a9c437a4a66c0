import { CloudWatchLogs } from '@aws-sdk/client-cloudwatch-logs';
import { ACCOUNT, policy, tags, uniqueName } from '../../support/aws.js';

const json = (text) => (text ? JSON.parse(text) : null);

async function observe(sandbox, { id }) {
  const logs = sandbox.client(CloudWatchLogs);
  const { logGroups } = await logs.describeLogGroups({ logGroupNamePrefix: id });
  const live = logGroups.find(({ logGroupName }) => logGroupName === id);
  if (!live) return undefined;
  const resourceArn = live.logGroupArn;
  const { indexPolicies } = await logs.describeIndexPolicies({ logGroupIdentifiers: [id] });
  const { resourcePolicies } = await logs.describeResourcePolicies({ resourceArn, policyScope: 'RESOURCE' });
  return {
    class: live.logGroupClass,
    days: live.retentionInDays ?? null,
    key: live.kmsKeyId ?? null,
    protected: live.deletionProtectionEnabled,
    bearerTokens: live.bearerTokenAuthenticationEnabled ?? false,
    masking: json((await logs.getDataProtectionPolicy({ logGroupIdentifier: id })).policyDocument),
    indexes: indexPolicies.map(({ policyDocument }) => json(policyDocument)),
    access: json(resourcePolicies[0]?.policyDocument),
    tags: tags((await logs.listTagsForResource({ resourceArn })).tags ?? {}),
  };
}

function configured({ days, word, bearerTokens, tagged }) {
  const key = `arn:aws:kms:us-east-1:${ACCOUNT}:key/${word}`;
  const DataIdentifier = ['arn:aws:dataprotection::aws:data-identifier/EmailAddress'];
  const masking = {
    Name: word,
    Version: '2021-06-01',
    Statement: [
      { DataIdentifier, Operation: { Audit: { FindingsDestination: {} } } },
      { DataIdentifier, Operation: { Deidentify: { MaskConfig: {} } } },
    ],
  };
  const indexes = [{ Fields: [word] }];
  const access = policy({
    Sid: word,
    Principal: { Service: 'events.amazonaws.com' },
    Action: 'logs:Put*',
    Resource: '*',
  });
  return {
    properties: {
      RetentionInDays: days,
      KmsKeyId: key,
      BearerTokenAuthenticationEnabled: bearerTokens,
      DataProtectionPolicy: masking,
      FieldIndexPolicies: indexes,
      ResourcePolicyDocument: access,
      Tags: tagged,
    },
    live: { class: 'STANDARD', days, key, bearerTokens, masking, indexes, access, tags: tagged },
  };
}

export const rows = [
  {
    type: 'AWS::Logs::LogGroup',
    title: 'standard',
    observe,
    steps: () => [
      configured({ days: 7, word: 'first', bearerTokens: false, tagged: tags({ team: 'red', stage: 'test' }) }),
      configured({ days: 30, word: 'second', bearerTokens: true, tagged: tags({ team: 'blue' }) }),
      {
        properties: {},
        live: { days: null, key: null, bearerTokens: false, masking: null, indexes: [], access: null, tags: [] },
      },
    ],
    replacement: () => ({ LogGroupName: uniqueName('/app/named') }),
  },
  {
    type: 'AWS::Logs::LogGroup',
    title: 'infrequent access, protected for a while',
    observe,
    steps: () =>
      [false, true, undefined].map((enabled) => ({
        properties: {
          LogGroupClass: 'INFREQUENT_ACCESS',
          ...(enabled !== undefined && { DeletionProtectionEnabled: enabled }),
        },
        live: { class: 'INFREQUENT_ACCESS', protected: enabled ?? false },
        // It could not be deleted afterwards.
        updateOnly: enabled,
      })),
  },
];

import { KMS } from '@aws-sdk/client-kms';
import { SecretsManager } from '@aws-sdk/client-secrets-manager';
import { expect } from 'vitest';
import { ifExists, tags, uniqueName } from '../../support/aws.js';

const AWS_KEY = 'alias/aws/secretsmanager';

async function givenKeys(sandbox) {
  const create = async (region) => (await sandbox.client(KMS, region).createKey({})).KeyMetadata.Arn;
  return { first: await create(), second: await create(), abroad: await create('eu-west-1') };
}

async function observe(sandbox, { id: SecretId }) {
  const secrets = sandbox.client(SecretsManager);
  const live = await ifExists(secrets.describeSecret({ SecretId }));
  if (!live) return undefined;
  return {
    name: live.Name,
    value: (await ifExists(secrets.getSecretValue({ SecretId })))?.SecretString ?? null,
    description: live.Description ?? null,
    key: live.KmsKeyId ?? null,
    partner: live.Type ?? null,
    tags: live.Tags ?? [],
    replicas: (live.ReplicationStatus ?? []).map(({ Region, KmsKeyId = AWS_KEY }) => `${Region} ${KmsKeyId}`).sort(),
  };
}

const configured = ({ value, description, key, partner, tagged, replicas }) => ({
  properties: {
    SecretString: value,
    Description: description,
    KmsKeyId: key,
    Type: partner,
    Tags: tags(tagged),
    ReplicaRegions: replicas,
  },
  unread: ['SecretString'],
  live: {
    value,
    description,
    key,
    partner,
    tags: tags(tagged),
    replicas: replicas.map(({ Region, KmsKeyId = AWS_KEY }) => `${Region} ${KmsKeyId}`),
  },
});

const generated = (GenerateSecretString, pattern) => ({
  properties: { GenerateSecretString },
  unread: ['GenerateSecretString'],
  live: { value: expect.stringMatching(pattern) },
});

export const rows = [
  {
    type: 'AWS::SecretsManager::Secret',
    title: 'literal',
    given: givenKeys,
    observe,
    steps: ({ first, second, abroad }) => [
      configured({
        value: 'one',
        description: 'the first',
        key: first,
        partner: 'SalesforceClientSecret',
        tagged: { team: 'red', stage: 'test' },
        replicas: [{ Region: 'eu-north-1' }, { Region: 'eu-west-1' }],
      }),
      configured({
        value: 'two',
        description: 'the second',
        key: second,
        partner: 'SnowflakeKeyPairAuthentication',
        tagged: { team: 'blue' },
        replicas: [{ Region: 'eu-west-1', KmsKeyId: abroad }, { Region: 'us-west-2' }],
      }),
      {
        properties: {},
        updateOnly: true,
        live: { value: 'two', description: null, key: null, partner: null, tags: [], replicas: [] },
      },
    ],
    replacement: () => ({ Name: uniqueName('shop/login'), SecretString: 'three' }),
  },
  {
    type: 'AWS::SecretsManager::Secret',
    title: 'generated',
    observe,
    steps: () => [
      generated({}, /^\S{32}$/),
      generated(
        {
          SecretStringTemplate: '{"user": "admin"}',
          GenerateStringKey: 'pin',
          PasswordLength: 12,
          ExcludeCharacters: '0189',
          ExcludeLowercase: true,
          ExcludeUppercase: true,
          ExcludePunctuation: true,
          RequireEachIncludedType: false,
        },
        /^\{"user":"admin","pin":"[2-7]{12}"\}$/,
      ),
      { properties: { SecretString: 'chosen' }, unread: ['SecretString'], live: { value: 'chosen' } },
    ],
  },
  {
    type: 'AWS::SecretsManager::Secret',
    title: 'empty',
    observe,
    steps: () => [{ properties: {}, live: { name: expect.stringMatching(/^Subject-\w{12}$/), value: null } }],
  },
];

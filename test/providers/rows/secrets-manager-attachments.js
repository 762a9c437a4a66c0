import { RDS } from '@aws-sdk/client-rds';
import { SecretsManager } from '@aws-sdk/client-secrets-manager';
import { expect } from 'vitest';
import { ACCOUNT, policy, uniqueName } from '../../support/aws.js';
import { givenFunctions } from './lambda.js';

const LOGIN = { username: 'admin', password: 'open sesame' };

async function givenSecrets(sandbox) {
  const create = (Name) => sandbox.client(SecretsManager).createSecret({ Name, SecretString: JSON.stringify(LOGIN) });
  return { SecretId: (await create(uniqueName('login'))).ARN, otherName: (await create(uniqueName('other'))).Name };
}

async function givenDatabases(sandbox) {
  const [rds, instance, cluster] = [sandbox.client(RDS), uniqueName('instance'), uniqueName('cluster')];
  const login = { MasterUsername: 'admin', MasterUserPassword: 'long-enough' };
  const size = { DBInstanceClass: 'db.t4g.micro', AllocatedStorage: 20 };
  const one = await rds.createDBInstance({
    ...login,
    ...size,
    DBInstanceIdentifier: instance,
    Engine: 'mysql',
    Port: 3307,
  });
  const many = await rds.createDBCluster({
    ...login,
    DBClusterIdentifier: cluster,
    Engine: 'aurora-postgresql',
    DatabaseName: 'shop',
  });
  const hosts = { instanceHost: one.DBInstance.Endpoint.Address, clusterHost: many.DBCluster.Endpoint };
  return { ...(await givenSecrets(sandbox)), instance, cluster, ...hosts };
}

const allowing = (Action) => policy({ Principal: { AWS: `arn:aws:iam::${ACCOUNT}:root` }, Action, Resource: '*' });
const functionArn = (name) => `arn:aws:lambda:us-east-1:${ACCOUNT}:function:${name}`;

const guarded = (SecretId, Action, more) => ({
  properties: { SecretId, ResourcePolicy: allowing(Action), ...more },
  unread: ['BlockPublicPolicy'],
  live: allowing(Action),
});

const rotated = (SecretId, settings) => ({
  properties: { SecretId, RotateImmediatelyOnUpdate: false, ...settings },
  live: settings,
});

const byPartner = (n) => ({
  ExternalSecretRotationRoleArn: `arn:aws:iam::${ACCOUNT}:role/rotation-${n}`,
  ExternalSecretRotationMetadata: [{ Key: 'apiVersion', Value: `v${n}` }],
});

const KEPT = ['RotationLambdaARN', 'RotationRules', 'ExternalSecretRotationMetadata', 'ExternalSecretRotationRoleArn'];

async function observeRotation(sandbox, { id: SecretId }) {
  const live = await sandbox.client(SecretsManager).describeSecret({ SecretId });
  return live.RotationEnabled ? live : undefined;
}

export const rows = [
  {
    type: 'AWS::SecretsManager::ResourcePolicy',
    given: givenSecrets,
    async observe(sandbox, { id: SecretId }) {
      const { ResourcePolicy } = await sandbox.client(SecretsManager).getResourcePolicy({ SecretId });
      return ResourcePolicy ? JSON.parse(ResourcePolicy) : undefined;
    },
    steps: ({ SecretId }) => [
      guarded(SecretId, 'secretsmanager:GetSecretValue', { BlockPublicPolicy: true }),
      guarded(SecretId, 'secretsmanager:DescribeSecret', { BlockPublicPolicy: false }),
      guarded(SecretId, 'secretsmanager:DescribeSecret'),
    ],
    replacement: ({ otherName }) => guarded(otherName, 'secretsmanager:DescribeSecret').properties,
  },
  {
    type: 'AWS::SecretsManager::RotationSchedule',
    title: 'by a function',
    given: async (sandbox) => ({ ...(await givenSecrets(sandbox)), ...(await givenFunctions(sandbox)) }),
    observe: observeRotation,
    cannot: Object.fromEntries(KEPT.map((name) => [`remove ${name}`, 'RotateSecret keeps what it is not given'])),
    steps: ({ SecretId, first, second }) => [
      rotated(SecretId, { RotationLambdaARN: functionArn(first), RotationRules: { AutomaticallyAfterDays: 30 } }),
      rotated(SecretId, {
        RotationLambdaARN: functionArn(second),
        RotationRules: { ScheduleExpression: 'rate(4 hours)', Duration: '1h' },
      }),
    ],
    replacement: ({ otherName, first }) => ({ SecretId: otherName, RotationLambdaARN: functionArn(first) }),
  },
  {
    type: 'AWS::SecretsManager::RotationSchedule',
    title: 'by a partner',
    given: givenSecrets,
    observe: observeRotation,
    steps: ({ SecretId }) => [rotated(SecretId, byPartner(1)), rotated(SecretId, byPartner(2))],
  },
  {
    type: 'AWS::SecretsManager::SecretTargetAttachment',
    given: givenDatabases,
    async observe(sandbox, { id: SecretId }) {
      const fields = JSON.parse((await sandbox.client(SecretsManager).getSecretValue({ SecretId })).SecretString);
      expect(fields).toMatchObject(LOGIN);
      return fields.host && { dbInstanceIdentifier: null, dbClusterIdentifier: null, ...fields };
    },
    steps: ({ SecretId, instance, cluster, instanceHost, clusterHost }) => [
      {
        properties: { SecretId, TargetType: 'AWS::RDS::DBInstance', TargetId: instance },
        live: { engine: 'mysql', host: instanceHost, port: 3307, dbInstanceIdentifier: instance },
      },
      {
        properties: { SecretId, TargetType: 'AWS::RDS::DBCluster', TargetId: cluster },
        live: {
          engine: 'postgres',
          host: clusterHost,
          port: 5432,
          dbname: 'shop',
          dbClusterIdentifier: cluster,
          dbInstanceIdentifier: null,
        },
      },
    ],
    replacement: ({ otherName, instance }) => ({
      SecretId: otherName,
      TargetType: 'AWS::RDS::DBInstance',
      TargetId: instance,
    }),
  },
];

import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { KMS } from '@aws-sdk/client-kms';
import { ACCOUNT, ifExists, policy, tags, uniqueName } from '../../support/aws.js';

export const units = (ReadCapacityUnits, WriteCapacityUnits) => ({ ReadCapacityUnits, WriteCapacityUnits });
export const warm = (ReadUnitsPerSecond, WriteUnitsPerSecond) => ({ ReadUnitsPerSecond, WriteUnitsPerSecond });
export const hash = (AttributeName) => ({ AttributeName, KeyType: 'HASH' });
export const range = (AttributeName) => ({ AttributeName, KeyType: 'RANGE' });
export const strings = (...names) => names.map((AttributeName) => ({ AttributeName, AttributeType: 'S' }));
export const allowing = (Action) => ({
  PolicyDocument: policy({ Principal: { AWS: `arn:aws:iam::${ACCOUNT}:root` }, Action, Resource: '*' }),
});

export const KEYED = { KeySchema: [hash('id')], AttributeDefinitions: strings('id') };
export const ON_DEMAND = { ...KEYED, BillingMode: 'PAY_PER_REQUEST' };

/** A table with an index named `by-<attribute>` for each entry. */
export const indexed = (table, indexes) => ({
  ...table,
  AttributeDefinitions: strings('id', ...Object.keys(indexes)),
  GlobalSecondaryIndexes: Object.entries(indexes).map(([attribute, settings]) => ({
    IndexName: `by-${attribute}`,
    KeySchema: [hash(attribute)],
    Projection: { ProjectionType: 'ALL' },
    ...settings,
  })),
});

/** Reads the table and, if it exists, adds what `more` finds. */
const observing = (more) => async (sandbox, resource) => {
  const client = sandbox.client(DynamoDB);
  const table = (await ifExists(client.describeTable({ TableName: resource.id })))?.Table;
  if (!table) return undefined;
  const indexes = table.GlobalSecondaryIndexes ?? [];
  return {
    ...table,
    billing: table.BillingModeSummary.BillingMode,
    indexNames: indexes.map(({ IndexName }) => IndexName),
    indexes: Object.fromEntries(indexes.map((index) => [index.IndexName, index])),
    ...(await more?.(client, table, resource)),
  };
};

async function policyAndTags(client, ResourceArn) {
  const document = (await ifExists(client.getResourcePolicy({ ResourceArn })))?.Policy;
  const { Tags } = await client.listTagsOfResource({ ResourceArn });
  return { allows: document ? JSON.parse(document).Statement[0].Action : null, tags: Tags };
}

const observeSettings = observing(async (client, { TableName, TableArn, SSEDescription, TableClassSummary }) => {
  const { TimeToLiveDescription: ttl } = await client.describeTimeToLive({ TableName });
  const { ContinuousBackupsDescription: backups } = await client.describeContinuousBackups({ TableName });
  const { KinesisDataStreamDestinations: all } = await client.describeKinesisStreamingDestination({ TableName });
  return {
    ...(await policyAndTags(client, TableArn)),
    expiresBy: ttl.TimeToLiveStatus === 'ENABLED' ? ttl.AttributeName : null,
    recoveryDays: backups.PointInTimeRecoveryDescription.RecoveryPeriodInDays ?? null,
    key: SSEDescription?.KMSMasterKeyArn ?? null,
    tableClass: TableClassSummary?.TableClass ?? 'STANDARD',
    kinesis: all
      .filter(({ DestinationStatus }) => DestinationStatus === 'ACTIVE')
      .map((one) => [one.StreamArn, one.ApproximateCreationDateTimePrecision]),
  };
});

const observeInsights = observing(async (client, { TableName, GlobalSecondaryIndexes = [] }) => {
  const subjects = [undefined, ...GlobalSecondaryIndexes.map(({ IndexName }) => IndexName)];
  const live = await Promise.all(
    subjects.map((IndexName) => client.describeContributorInsights({ TableName, IndexName })),
  );
  return {
    modes: live.map((one) => (one.ContributorInsightsStatus === 'ENABLED' ? one.ContributorInsightsMode : null)),
  };
});

const observeStream = observing(async (client, { StreamSpecification, LatestStreamArn }, { attributes }) => ({
  stream: StreamSpecification
    ? {
        view: StreamSpecification.StreamViewType,
        isTheAttribute: attributes.StreamArn === LatestStreamArn,
        ...(await policyAndTags(client, LatestStreamArn)),
      }
    : null,
}));

async function givenKeys(sandbox) {
  const [first, second] = await Promise.all([1, 2].map(() => sandbox.client(KMS).createKey({})));
  return { firstKey: first.KeyMetadata.Arn, secondKey: second.KeyMetadata.Arn };
}

const [ORDERS, AUDIT] = ['orders', 'audit'].map((name) => `arn:aws:kinesis:us-east-1:${ACCOUNT}:stream/${name}`);
const streaming = (StreamSpecification, { allows = null, tags = [] } = {}) => ({
  properties: { ...ON_DEMAND, StreamSpecification },
  live: { stream: { view: StreamSpecification.StreamViewType, isTheAttribute: true, allows, tags } },
});
const table = (title, row) => ({ type: 'AWS::DynamoDB::Table', title, withoutAttributes: ['StreamArn'], ...row });

export const rows = [
  table('settings', {
    given: givenKeys,
    observe: observeSettings,
    cannot: { 'remove AttributeDefinitions': "the table's own keys need them" },
    steps: ({ firstKey, secondKey }) => [
      {
        properties: {
          ...ON_DEMAND,
          DeletionProtectionEnabled: false,
          KinesisStreamSpecification: { StreamArn: ORDERS, ApproximateCreationDateTimePrecision: 'MICROSECOND' },
          PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: true, RecoveryPeriodInDays: 7 },
          ResourcePolicy: allowing('dynamodb:GetItem'),
          SSESpecification: { SSEEnabled: true, SSEType: 'KMS', KMSMasterKeyId: firstKey },
          TableClass: 'STANDARD_INFREQUENT_ACCESS',
          Tags: tags({ team: 'red', stage: 'test' }),
          TimeToLiveSpecification: { Enabled: true, AttributeName: 'expires' },
        },
        live: {
          DeletionProtectionEnabled: false,
          kinesis: [[ORDERS, 'MICROSECOND']],
          recoveryDays: 7,
          allows: 'dynamodb:GetItem',
          key: firstKey,
          tableClass: 'STANDARD_INFREQUENT_ACCESS',
          tags: tags({ team: 'red', stage: 'test' }),
          expiresBy: 'expires',
        },
      },
      {
        properties: {
          ...ON_DEMAND,
          KinesisStreamSpecification: { StreamArn: ORDERS },
          PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: true },
          ResourcePolicy: allowing('dynamodb:Query'),
          SSESpecification: { SSEEnabled: true, SSEType: 'KMS', KMSMasterKeyId: secondKey },
          TableClass: 'STANDARD',
          Tags: tags({ team: 'blue' }),
          TimeToLiveSpecification: { Enabled: false },
        },
        live: {
          kinesis: [[ORDERS, 'MILLISECOND']],
          recoveryDays: 35,
          allows: 'dynamodb:Query',
          key: secondKey,
          tableClass: 'STANDARD',
          tags: tags({ team: 'blue' }),
          expiresBy: null,
        },
      },
      {
        properties: {
          ...ON_DEMAND,
          DeletionProtectionEnabled: false,
          KinesisStreamSpecification: { StreamArn: AUDIT },
          PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: false },
          SSESpecification: { SSEEnabled: false },
          TimeToLiveSpecification: { Enabled: false, AttributeName: 'expires' },
        },
        unread: ['TimeToLiveSpecification'],
        live: { kinesis: [[AUDIT, 'MILLISECOND']], recoveryDays: null, allows: null, key: null, expiresBy: null },
      },
      {
        updateOnly: true,
        properties: {
          ...ON_DEMAND,
          DeletionProtectionEnabled: true,
          KinesisStreamSpecification: { StreamArn: ORDERS },
          PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: true },
          SSESpecification: { SSEEnabled: true },
          TableClass: 'STANDARD_INFREQUENT_ACCESS',
          TimeToLiveSpecification: { Enabled: true, AttributeName: 'until' },
        },
        live: {
          DeletionProtectionEnabled: true,
          kinesis: [[ORDERS, 'MILLISECOND']],
          recoveryDays: 35,
          SSEDescription: { Status: 'ENABLED' },
          tableClass: 'STANDARD_INFREQUENT_ACCESS',
          expiresBy: 'until',
        },
      },
      {
        properties: ON_DEMAND,
        live: {
          DeletionProtectionEnabled: false,
          kinesis: [],
          recoveryDays: null,
          allows: null,
          key: null,
          tableClass: 'STANDARD',
          tags: [],
          expiresBy: null,
        },
      },
    ],
    replacement: () => ({
      ...ON_DEMAND,
      TableName: uniqueName('named'),
      KeySchema: [hash('id'), range('time')],
      AttributeDefinitions: strings('id', 'time', 'size'),
      LocalSecondaryIndexes: [
        { IndexName: 'by-size', KeySchema: [hash('id'), range('size')], Projection: { ProjectionType: 'KEYS_ONLY' } },
      ],
    }),
  }),

  table('indexes and billing', {
    observe: observing(),
    steps: () => [
      {
        properties: indexed(
          { ...KEYED, BillingMode: 'PROVISIONED', ProvisionedThroughput: units(1, 2) },
          { a: { ProvisionedThroughput: units(1, 1) }, b: { ProvisionedThroughput: units(2, 2) } },
        ),
        live: { billing: 'PROVISIONED', ProvisionedThroughput: units(1, 2), indexNames: ['by-a', 'by-b'] },
      },
      {
        properties: indexed(
          { ...KEYED, ProvisionedThroughput: units(3, 2) },
          {
            b: { ProvisionedThroughput: units(4, 2) },
            c: {
              ProvisionedThroughput: units(5, 5),
              Projection: { ProjectionType: 'INCLUDE', NonKeyAttributes: ['x'] },
            },
            d: { ProvisionedThroughput: units(6, 6) },
          },
        ),
        live: {
          ProvisionedThroughput: units(3, 2),
          indexNames: ['by-b', 'by-c', 'by-d'],
          indexes: {
            'by-b': { ProvisionedThroughput: units(4, 2) },
            'by-c': { ProvisionedThroughput: units(5, 5), Projection: { NonKeyAttributes: ['x'] } },
          },
        },
      },
      {
        properties: indexed(ON_DEMAND, { b: {}, d: {}, e: {} }),
        live: { billing: 'PAY_PER_REQUEST', ProvisionedThroughput: units(0, 0), indexNames: ['by-b', 'by-d', 'by-e'] },
      },
      {
        properties: indexed(
          { ...KEYED, BillingMode: 'PROVISIONED', ProvisionedThroughput: units(7, 7) },
          { b: { ProvisionedThroughput: units(8, 8) }, f: { ProvisionedThroughput: units(9, 9) } },
        ),
        live: {
          billing: 'PROVISIONED',
          ProvisionedThroughput: units(7, 7),
          indexNames: ['by-b', 'by-f'],
          indexes: { 'by-b': { ProvisionedThroughput: units(8, 8) } },
        },
      },
      { properties: ON_DEMAND, live: { billing: 'PAY_PER_REQUEST', indexNames: [] } },
      { properties: { ...KEYED, ProvisionedThroughput: units(1, 1) }, live: { billing: 'PROVISIONED' } },
    ],
  }),

  table('on-demand limits and warm throughput', {
    observe: observing(),
    steps() {
      const both = (settings) => indexed({ ...ON_DEMAND, ...settings }, { a: settings });
      const onBoth = (live) => ({ ...live, indexes: { 'by-a': live } });
      const limits = (MaxReadRequestUnits, MaxWriteRequestUnits) => ({ MaxReadRequestUnits, MaxWriteRequestUnits });
      const first = { OnDemandThroughput: limits(10, 20), WarmThroughput: warm(13_000, 5000) };
      return [
        { properties: both(first), live: onBoth(first) },
        {
          updateOnly: true,
          properties: both({ OnDemandThroughput: { MaxReadRequestUnits: 30 }, WarmThroughput: warm(14_000, 5000) }),
          live: onBoth({ OnDemandThroughput: limits(30, -1), WarmThroughput: warm(14_000, 5000) }),
        },
        {
          updateOnly: true,
          properties: both({ WarmThroughput: warm(13_000, 6000) }),
          unread: ['WarmThroughput', 'GlobalSecondaryIndexes'],
          live: onBoth({ OnDemandThroughput: limits(-1, -1), WarmThroughput: warm(14_000, 6000) }),
        },
        { updateOnly: true, properties: both({}), live: onBoth({ WarmThroughput: warm(14_000, 6000) }) },
      ];
    },
  }),

  table('insights', {
    observe: observeInsights,
    steps() {
      const insights = (Enabled, Mode) => ({ ContributorInsightsSpecification: { Enabled, ...(Mode && { Mode }) } });
      const [ALL, THROTTLED] = ['ACCESSED_AND_THROTTLED_KEYS', 'THROTTLED_KEYS'];
      return [
        {
          properties: indexed({ ...ON_DEMAND, ...insights(true) }, { a: insights(true, THROTTLED), b: insights(true) }),
          live: { modes: [ALL, THROTTLED, ALL] },
        },
        {
          properties: indexed(
            { ...ON_DEMAND, ...insights(true, THROTTLED) },
            { a: insights(true), b: insights(false) },
          ),
          live: { modes: [THROTTLED, ALL, null] },
        },
        { properties: indexed(ON_DEMAND, { a: {} }), live: { modes: [null, null] } },
      ];
    },
  }),

  table('stream', {
    observe: observeStream,
    steps() {
      const shared = (StreamViewType, allows, tagged) =>
        streaming(
          { StreamViewType, ResourcePolicy: allowing(allows), Tags: tags(tagged) },
          { allows, tags: tags(tagged) },
        );
      return [
        { properties: ON_DEMAND, live: { stream: null } },
        shared('KEYS_ONLY', 'dynamodb:GetRecords', { team: 'red', stage: 'test' }),
        shared('KEYS_ONLY', 'dynamodb:DescribeStream', { team: 'blue' }),
        shared('NEW_IMAGE', 'dynamodb:DescribeStream', { team: 'blue' }),
        streaming({ StreamViewType: 'NEW_IMAGE' }),
        { properties: ON_DEMAND, live: { stream: null } },
      ];
    },
  }),
];

import { ApplicationAutoScaling } from '@aws-sdk/client-application-auto-scaling';
import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { KMS } from '@aws-sdk/client-kms';
import { expect } from 'vitest';
import { ifExists, tags, uniqueName } from '../../support/aws.js';
import { allowing, hash, KEYED, ON_DEMAND, range, strings, warm } from './dynamodb.js';

const [HOME, WEST, NORTH] = ['us-east-1', 'eu-west-1', 'eu-north-1'];
const STREAMED = { StreamSpecification: { StreamViewType: 'NEW_AND_OLD_IMAGES' } };
const BY_OWNER = { IndexName: 'byOwner', KeySchema: [hash('owner')], Projection: { ProjectionType: 'ALL' } };

async function givenKeys(sandbox) {
  const create = async (region) => (await sandbox.client(KMS, region).createKey({})).KeyMetadata.Arn;
  return { homeKey: await create(HOME), westKey: await create(WEST), nextWestKey: await create(WEST) };
}

/** As `index Read 1-10 at 70`. */
export async function scalingOf(sandbox, region, name) {
  const [client, ServiceNamespace] = [sandbox.client(ApplicationAutoScaling, region), 'dynamodb'];
  const { ScalableTargets } = await client.describeScalableTargets({ ServiceNamespace });
  const found = [];
  for (const { ResourceId, ScalableDimension, MinCapacity, MaxCapacity } of ScalableTargets) {
    if (ResourceId.split('/')[1] !== name) continue;
    const { ScalingPolicies } = await client.describeScalingPolicies({
      ServiceNamespace,
      ResourceId,
      ScalableDimension,
    });
    const goals = ScalingPolicies.map((one) => one.TargetTrackingScalingPolicyConfiguration.TargetValue);
    const [, place, kind] = /:(\w+):(Read|Write)/.exec(ScalableDimension);
    found.push(`${place} ${kind} ${MinCapacity}-${MaxCapacity} at ${goals.join()}`);
  }
  return found.sort();
}

function capacityOf({ ProvisionedThroughput: units, OnDemandThroughput: limits }) {
  if (units.ReadCapacityUnits > 0) return `${units.ReadCapacityUnits}/${units.WriteCapacityUnits}`;
  return `up to ${limits?.MaxReadRequestUnits ?? -1}/${limits?.MaxWriteRequestUnits ?? -1}`;
}

async function observeRegion(sandbox, region, TableName) {
  const client = sandbox.client(DynamoDB, region);
  const live = (await ifExists(client.describeTable({ TableName })))?.Table;
  const scaling = await scalingOf(sandbox, region, TableName);
  if (!live) {
    expect(scaling).toEqual([]);
    return undefined;
  }
  const backups = (await client.describeContinuousBackups({ TableName })).ContinuousBackupsDescription;
  const expiry = (await client.describeTimeToLive({ TableName })).TimeToLiveDescription;
  const access = await ifExists(client.getResourcePolicy({ ResourceArn: live.TableArn }));
  return {
    capacity: [live, ...(live.GlobalSecondaryIndexes ?? [])].map(capacityOf),
    scaling,
    key: live.SSEDescription?.KMSMasterKeyArn ?? null,
    tableClass: live.TableClassSummary?.TableClass ?? 'STANDARD',
    protected: live.DeletionProtectionEnabled ?? false,
    recovery: backups.PointInTimeRecoveryDescription.PointInTimeRecoveryStatus,
    expires: expiry.TimeToLiveStatus === 'ENABLED',
    allows: access ? JSON.parse(access.Policy).Statement[0].Action : null,
    streams: live.StreamSpecification?.StreamViewType ?? null,
    tags: (await client.listTagsOfResource({ ResourceArn: live.TableArn })).Tags,
  };
}

async function observe(sandbox, { id }) {
  const tables = await Promise.all([HOME, WEST, NORTH].map((region) => observeRegion(sandbox, region, id)));
  const [home, west, north] = tables.map((table) => table ?? null);
  return tables.some(Boolean) ? { home, west, north } : undefined;
}

const readsUpTo = (MaxReadRequestUnits) => ({ ReadOnDemandThroughputSettings: { MaxReadRequestUnits } });
const writesUpTo = (MaxWriteRequestUnits) => ({ WriteOnDemandThroughputSettings: { MaxWriteRequestUnits } });

function onDemandSteps({ homeKey, westKey, nextWestKey }) {
  const keyed = (KMSMasterKeyId) => ({ SSESpecification: { KMSMasterKeyId } });
  const encrypted = { ...ON_DEMAND, ...STREAMED, SSESpecification: { SSEEnabled: true, SSEType: 'KMS' } };
  const INFREQUENT = 'STANDARD_INFREQUENT_ACCESS';
  return [
    {
      // Its protected replica could not be deleted straight away.
      updateOnly: true,
      properties: {
        ...encrypted,
        ...writesUpTo(50),
        WarmThroughput: warm(13_000, 5000),
        TimeToLiveSpecification: { Enabled: false },
        Replicas: [
          {
            Region: WEST,
            ...keyed(westKey),
            ...readsUpTo(20),
            TableClass: INFREQUENT,
            DeletionProtectionEnabled: true,
            PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: true },
            ResourcePolicy: allowing('dynamodb:GetItem'),
            Tags: tags({ side: 'west' }),
          },
          { Region: HOME, ...keyed(homeKey), ...readsUpTo(10), Tags: tags({ side: 'home' }) },
        ],
      },
      live: {
        home: { capacity: ['up to 10/50'], key: homeKey, tableClass: 'STANDARD', protected: false, allows: null },
        west: {
          capacity: ['up to 20/50'],
          key: westKey,
          tableClass: INFREQUENT,
          protected: true,
          recovery: 'ENABLED',
          allows: 'dynamodb:GetItem',
          tags: tags({ side: 'west' }),
        },
      },
    },
    {
      properties: {
        ...encrypted,
        ...writesUpTo(60),
        WarmThroughput: warm(14_000, 5000),
        TimeToLiveSpecification: { Enabled: true, AttributeName: 'expires' },
        Replicas: [
          { Region: WEST, ...keyed(nextWestKey) },
          { Region: HOME, ...keyed(homeKey), ...readsUpTo(30), TableClass: INFREQUENT },
        ],
      },
      live: {
        home: { capacity: ['up to 30/60'], tableClass: INFREQUENT, expires: true, tags: [] },
        west: {
          capacity: ['up to -1/60'],
          key: nextWestKey,
          tableClass: 'STANDARD',
          protected: false,
          recovery: 'DISABLED',
          expires: true,
          allows: null,
          tags: [],
        },
      },
    },
    {
      properties: {
        ...ON_DEMAND,
        SSESpecification: { SSEEnabled: false },
        StreamSpecification: { StreamViewType: 'KEYS_ONLY' },
        Replicas: [{ Region: HOME }],
      },
      live: { home: { capacity: ['up to -1/-1'], key: null, expires: false, streams: 'KEYS_ONLY' }, west: null },
    },
    { properties: { ...ON_DEMAND, Replicas: [{ Region: HOME }] }, live: { home: { streams: null } } },
  ];
}

const scaled = (MinCapacity, MaxCapacity, TargetValue, more) => ({
  MinCapacity,
  MaxCapacity,
  TargetTrackingScalingPolicyConfiguration: { TargetValue },
  ...more,
});
const writes = (...range) => ({
  WriteProvisionedThroughputSettings: { WriteCapacityAutoScalingSettings: scaled(...range) },
});
const reads = (...range) => ({
  ReadProvisionedThroughputSettings: { ReadCapacityAutoScalingSettings: scaled(...range) },
});
const fixedReads = (ReadCapacityUnits) => ({ ReadProvisionedThroughputSettings: { ReadCapacityUnits } });

function provisionedSteps() {
  const indexed = (index) => ({
    ...KEYED,
    ...STREAMED,
    AttributeDefinitions: strings('id', 'owner'),
    GlobalSecondaryIndexes: [{ ...BY_OWNER, ...index }],
  });
  const replica = (Region, table, index) => ({
    Region,
    ...table,
    GlobalSecondaryIndexes: [{ IndexName: 'byOwner', ...index }],
  });
  const [indexWrites, tableWrites] = ['index Write 3-30 at 60', 'table Write 4-50 at 80'];
  return [
    {
      properties: {
        ...indexed(writes(1, 10, 60)),
        BillingMode: 'PROVISIONED',
        ...writes(2, 20, 70),
        Replicas: [replica(HOME, fixedReads(5), reads(6, 12, 50)), replica(WEST, reads(7, 14, 40), fixedReads(8))],
      },
      live: {
        home: {
          capacity: ['5/2', '6/1'],
          scaling: ['index Read 6-12 at 50', 'index Write 1-10 at 60', 'table Write 2-20 at 70'],
        },
        west: {
          capacity: ['7/2', '8/1'],
          scaling: ['index Write 1-10 at 60', 'table Read 7-14 at 40', 'table Write 2-20 at 70'],
        },
      },
    },
    {
      properties: { ...indexed({}), BillingMode: 'PAY_PER_REQUEST', Replicas: [{ Region: HOME }, { Region: WEST }] },
      live: { home: { scaling: [] }, west: { capacity: ['up to -1/-1', 'up to -1/-1'], scaling: [] } },
    },
    {
      updateOnly: true,
      properties: {
        ...indexed(writes(3, 30, 60)),
        ...writes(4, 40, 70, { SeedCapacity: 25 }),
        Replicas: [replica(HOME, fixedReads(5), fixedReads(6)), replica(WEST, fixedReads(7), reads(8, 16, 50))],
      },
      live: { home: { capacity: ['5/25', '6/3'] }, west: { capacity: ['7/25', '6/3'] } },
    },
    {
      // Auto scaling owns the 25 units by now, so a change to the reads must leave them alone.
      updateOnly: true,
      properties: {
        ...indexed(writes(3, 30, 60)),
        ...writes(4, 50, 80),
        Replicas: [replica(HOME, fixedReads(9), fixedReads(6)), replica(NORTH, fixedReads(2), fixedReads(6))],
      },
      live: {
        home: { capacity: ['9/25', '6/3'], scaling: [indexWrites, tableWrites] },
        west: null,
        north: { capacity: ['2/25', '6/3'], scaling: [indexWrites, tableWrites] },
      },
    },
    {
      properties: { ...ON_DEMAND, Replicas: [{ Region: HOME }] },
      live: { home: { capacity: ['up to -1/-1'], scaling: [] }, north: null },
    },
  ];
}

const ofEveryRow = { type: 'AWS::DynamoDB::GlobalTable', observe, withoutAttributes: ['StreamArn'] };

export const rows = [
  {
    ...ofEveryRow,
    title: 'on demand',
    given: givenKeys,
    steps: onDemandSteps,
    cannot: { 'remove AttributeDefinitions': 'a key needs its attributes' },
    replacement: () => ({
      ...ON_DEMAND,
      TableName: uniqueName('orders'),
      KeySchema: [hash('id'), range('time')],
      AttributeDefinitions: strings('id', 'time', 'owner'),
      LocalSecondaryIndexes: [{ ...BY_OWNER, KeySchema: [hash('id'), range('owner')] }],
      Replicas: [{ Region: HOME }],
    }),
  },
  { ...ofEveryRow, title: 'provisioned', steps: provisionedSteps },
];

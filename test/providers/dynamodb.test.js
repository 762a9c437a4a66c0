import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { describe, expect, test } from 'vitest';
import { answer, refuse } from '../support/sandbox.js';
import { indexed, KEYED, ON_DEMAND, units } from './rows/dynamodb.js';
import { useSubjects } from './subject.js';

const { sandbox, subject, staging, editing, refusingOnce, callsOf } = useSubjects();
const tables = () => subject('AWS::DynamoDB::Table');
const client = () => sandbox.client(DynamoDB);
const live = async ({ id }) => (await client().describeTable({ TableName: id })).Table;
const indexNames = async (table) => (await live(table)).GlobalSecondaryIndexes.map(({ IndexName }) => IndexName);
const showing = (shown) => (output) => void Object.assign(output.Table ?? output.TableDescription, shown);
const failure = (work) =>
  work.then(
    () => expect.unreachable(),
    (error) => error.problems[0],
  );

describe('creating', () => {
  const plain = { ...indexed(ON_DEMAND, { a: {} }), StreamSpecification: { StreamViewType: 'KEYS_ONLY' } };

  test('takes one call when the table is active at once', async () => {
    const life = await tables();
    expect(await callsOf(() => life.make(plain))).toEqual(['CreateTable']);
  });

  test('polls until the table and its indexes are active', async () => {
    const life = await tables();
    editing('CreateTable', showing({ TableStatus: 'CREATING' }));
    editing('DescribeTable', ({ Table }) => (Table.GlobalSecondaryIndexes[0].IndexStatus = 'CREATING'));
    expect(await callsOf(() => life.make(plain))).toEqual(['CreateTable', 'DescribeTable', 'DescribeTable']);
  });

  test('fails on a status that will not pass', async () => {
    const life = await tables();
    editing('CreateTable', showing({ TableStatus: 'CREATING' }));
    editing('DescribeTable', showing({ TableStatus: 'INACCESSIBLE_ENCRYPTION_CREDENTIALS' }));
    expect(await failure(life.make(plain))).toMatchObject({
      code: 'table-unusable',
      next: expect.stringContaining('KMS'),
    });
  });

  test('waits for backups to become available', async () => {
    const life = await tables();
    refusingOnce('UpdateContinuousBackups', { code: 'ContinuousBackupsUnavailableException' });
    const { id } = await life.make({
      ...ON_DEMAND,
      PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: true },
    });
    expect(await client().describeContinuousBackups({ TableName: id })).toMatchObject({
      ContinuousBackupsDescription: { PointInTimeRecoveryDescription: { PointInTimeRecoveryStatus: 'ENABLED' } },
    });
  });

  test('reports a taken name at once', async () => {
    const life = await tables();
    const { id } = await life.make(ON_DEMAND);
    const again = () => expect(life.make({ ...ON_DEMAND, TableName: id })).rejects.toThrow('already exists');
    expect(await callsOf(again)).toEqual(['CreateTable']);
  });

  test.each([
    ['insights-failed', 'DescribeContributorInsights', { ContributorInsightsSpecification: { Enabled: true } }],
    [
      'kinesis-destination-failed',
      'DescribeKinesisStreamingDestination',
      { KinesisStreamSpecification: { StreamArn: 'arn:aws:kinesis:us-east-1:123456789012:stream/gone' } },
    ],
  ])('reports %s', async (code, operation, properties) => {
    const life = await tables();
    const failed = (output) => {
      output.ContributorInsightsStatus &&= 'FAILED';
      for (const one of output.KinesisDataStreamDestinations ?? []) one.DestinationStatus = 'ENABLE_FAILED';
    };
    editing(operation, failed, failed);
    expect(await failure(life.make({ ...ON_DEMAND, ...properties }))).toMatchObject({ code });
  });
});

describe('updating', () => {
  const [before, after] = [indexed(ON_DEMAND, { a: {}, b: {} }), indexed(ON_DEMAND, { c: {}, d: {} })];

  test.each([
    ['resumes', before, after, ['by-c', 'by-d']],
    ['reverses', after, before, ['by-a', 'by-b']],
  ])('%s a half-done change of indexes', async (_, previous, wanted, names) => {
    const life = await tables();
    const table = await life.make(before);
    const pass = (_call, forward) => forward();
    staging('UpdateTable', [pass, pass, pass, (call) => refuse(call, { code: 'AccessDeniedException' })]);
    await expect(life.update(table, after)).rejects.toThrow('AccessDenied');
    expect(await indexNames(table)).toEqual(['by-c']);
    await life.update({ ...table, properties: previous }, wanted);
    expect(await indexNames(table)).toEqual(names);
  });

  test('waits for a new index that DescribeTable does not show yet', async () => {
    const life = await tables();
    const table = await life.make(ON_DEMAND);
    editing('UpdateTable', showing({ TableStatus: 'UPDATING' }));
    editing('DescribeTable', showing({}), showing({ GlobalSecondaryIndexes: [] }));
    const calls = await callsOf(() => life.update(table, indexed(ON_DEMAND, { a: {} })));
    expect(calls).toEqual(['DescribeTable', 'UpdateTable', 'DescribeTable', 'DescribeTable']);
  });

  test("leaves auto scaling's capacity and other people's indexes alone", async () => {
    const life = await tables();
    const provisioned = { ...KEYED, ProvisionedThroughput: units(1, 1) };
    const index = { ProvisionedThroughput: units(1, 1) };
    const table = await life.make(provisioned);
    const {
      AttributeDefinitions,
      GlobalSecondaryIndexes: [Create],
    } = indexed(KEYED, { theirs: index });
    await client().updateTable({ TableName: table.id, ProvisionedThroughput: units(40, 40) });
    await client().updateTable({
      TableName: table.id,
      AttributeDefinitions,
      GlobalSecondaryIndexUpdates: [{ Create }],
    });
    await life.update(table, indexed(provisioned, { a: index }));
    expect((await live(table)).ProvisionedThroughput).toMatchObject(units(40, 40));
    expect(await indexNames(table)).toEqual(['by-theirs', 'by-a']);
  });

  const retyped = before.AttributeDefinitions.map((one) =>
    one.AttributeName === 'a' ? { ...one, AttributeType: 'N' } : one,
  );
  test.each([
    ['the keys of index by-a', indexed(ON_DEMAND, { a: { KeySchema: [{ AttributeName: 'id', KeyType: 'HASH' }] } })],
    ['the projection of index by-a', indexed(ON_DEMAND, { a: { Projection: { ProjectionType: 'KEYS_ONLY' } } })],
    ['the type of key attribute a', { ...before, AttributeDefinitions: retyped }],
  ])('refuses to change %s before any write, and can be rolled back', async (what, properties) => {
    const life = await tables();
    const table = await life.make(before);
    const wanted = { ...properties, TableClass: 'STANDARD_INFREQUENT_ACCESS', Tags: [{ Key: 'team', Value: 'red' }] };
    const refused = () => expect(life.update(table, wanted)).rejects.toThrow(`DynamoDB cannot change ${what}`);
    expect(await callsOf(refused)).toEqual(['DescribeTable']);
    expect(await callsOf(() => life.update({ ...table, properties: wanted }, before))).not.toContain('UpdateTable');
  });

  test('refuses to move the time to live to another attribute', async () => {
    const life = await tables();
    const expiring = (AttributeName) => ({ ...ON_DEMAND, TimeToLiveSpecification: { Enabled: true, AttributeName } });
    const table = await life.make(expiring('first'));
    expect(await failure(life.update(table, expiring('second')))).toMatchObject({ code: 'ttl-attribute-renamed' });
  });

  test('gives a new StreamArn for a new view type', async () => {
    const life = await tables();
    const table = await life.make({ ...ON_DEMAND, StreamSpecification: { StreamViewType: 'KEYS_ONLY' } });
    const { attributes } = await life.update(table, {
      ...ON_DEMAND,
      StreamSpecification: { StreamViewType: 'NEW_IMAGE' },
    });
    expect(attributes.StreamArn).toBe((await live(table)).LatestStreamArn);
    expect(attributes.StreamArn).not.toBe(table.attributes.StreamArn);
  });
});

describe('deleting', () => {
  const stillDeleting = (call) => answer(call, { Table: { TableStatus: 'DELETING' } });

  test('waits for a busy table, and then until it is gone', async () => {
    const life = await tables();
    const table = await life.make(ON_DEMAND);
    refusingOnce('DeleteTable', { code: 'ResourceInUseException' });
    staging('DescribeTable', [stillDeleting]);
    expect(await callsOf(() => life.delete(table))).toEqual([
      'DeleteTable',
      'DeleteTable',
      'DescribeTable',
      'DescribeTable',
    ]);
  });

  test('a table that is going does not stand in the way of its name', async () => {
    const life = await tables();
    staging('DescribeTable', [stillDeleting]);
    const looked = async () => expect(await life.find(life.intend(ON_DEMAND))).toBeUndefined();
    expect(await callsOf(looked)).toEqual(['DescribeTable', 'DescribeTable']);
  });

  test('explains deletion protection', async () => {
    const life = await tables();
    const table = await life.make({ ...ON_DEMAND, DeletionProtectionEnabled: true });
    expect(await failure(life.delete(table))).toMatchObject({ code: 'deletion-protected' });
    expect(await live(table)).toMatchObject({ TableStatus: 'ACTIVE' });
  });
});

test.each([
  [
    'Only 1 online index',
    { GlobalSecondaryIndexUpdates: ['by-a', 'by-b'].map((IndexName) => ({ Delete: { IndexName } })) },
  ],
  ['will not change', { ProvisionedThroughput: units(1, 1) }],
  ['no stream to disable', { StreamSpecification: { StreamEnabled: false } }],
  ['already encrypted', { SSESpecification: { Enabled: false } }],
  ['only operation', { ProvisionedThroughput: units(2, 2), DeletionProtectionEnabled: true }],
])('the sandbox refuses an update as DynamoDB does: %s', async (message, request) => {
  const capacity = { ProvisionedThroughput: units(1, 1) };
  const { id } = await (await tables()).make(indexed({ ...KEYED, ...capacity }, { a: capacity, b: capacity }));
  const once = sandbox.client(DynamoDB, 'us-east-1', { maxAttempts: 1 });
  await expect(once.updateTable({ TableName: id, ...request })).rejects.toThrow(message);
});

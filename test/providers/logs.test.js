import { CloudWatchLogs } from '@aws-sdk/client-cloudwatch-logs';
import { expect, test } from 'vitest';
import { coverageGaps } from '../../src/providers/coverage.ts';
import { logGroup } from '../../src/providers/logs/log-group.ts';
import { loadSchemas } from '../../src/schema/load.ts';
import { ACCOUNT, tags, uniqueName } from '../support/aws.js';
import { useSandbox } from '../support/sandbox.js';
import { useLife } from './life.js';

const schema = (await loadSchemas([logGroup.type])).get(logGroup.type);
const sandbox = useSandbox();
const lifeOf = useLife(sandbox);

async function created(properties) {
  const life = lifeOf(logGroup, schema);
  return { life, ...(await life.create(life.intend(properties))) };
}

test('a log group loses no property', () => {
  expect(coverageGaps(logGroup, schema)).toEqual([]);
});

test('the usual log group takes two calls, and its ARN covers its streams', async () => {
  const before = sandbox.calls.length;
  const { resource } = await created({ RetentionInDays: 731, FieldIndexPolicies: [], Tags: tags({ team: 'red' }) });
  expect(sandbox.calls.slice(before).map(({ operation }) => operation)).toEqual([
    'CreateLogGroup',
    'PutRetentionPolicy',
  ]);
  expect(resource.attributes.Arn).toBe(`arn:aws:logs:us-east-1:${ACCOUNT}:log-group:${resource.id}:*`);
});

test('a group is not mistaken for one whose name starts the same', async () => {
  const LogGroupName = uniqueName('/app/orders');
  await sandbox.client(CloudWatchLogs).createLogGroup({ logGroupName: `${LogGroupName}-archive` });
  expect(await logGroup.find(lifeOf(logGroup, schema).intend({ LogGroupName }))).toBeUndefined();
});

test('a protected group stays, with word of what to do', async () => {
  const { life, resource } = await created({ DeletionProtectionEnabled: true });
  await expect(life.delete(resource)).rejects.toMatchObject({ code: 'deletion-protected' });
  expect(await life.list()).toContain(resource.id);
});

test('a second index policy is refused, not dropped', async () => {
  const FieldIndexPolicies = [{ Fields: ['user'] }, { Fields: ['order'] }];
  await expect(created({ FieldIndexPolicies })).rejects.toThrow('a log group can have one');
});

import { IAM } from '@aws-sdk/client-iam';
import { S3 } from '@aws-sdk/client-s3';
import { expect, test } from 'vitest';
import { callOf, expectInOrder, failLast, handler, newScene, operationsOf, parameter, queue } from '../engine/scene.js';
import { cdk } from '../support/project.js';
import { useSandbox } from '../support/sandbox.js';

const sandbox = useSandbox();

const failing = (define) => (stack) => (define(stack), failLast(stack));

const flags = ['--allow-data-loss'];
const app = (version) => (stack) => {
  queue(stack, 'Edited', { queueName: 'edited', delaySeconds: version });
  parameter(stack, 'Address', queue(stack, 'Replaced', { queueName: `replaced-${version}` }).attrQueueName);
  queue(stack, `Only${version}`, { queueName: `only-${version}` });
};

async function expectVersion(scene, version) {
  expect(await scene.queueNames()).toEqual(['edited', `only-${version}`, `replaced-${version}`]);
  expect(await scene.parameters()).toEqual({ '/Address': `replaced-${version}` });
  expect((await scene.queueAttributes('edited')).DelaySeconds).toBe(String(version));
}

test('a failed first deploy leaves nothing, and a failed update leaves the version before', async () => {
  const scene = await newScene(sandbox);
  const first = await scene.deploy(failing(app(1)), { code: 1 });
  expect(first.problems).toMatchObject([{ code: 'access-denied', at: 'App/Refused' }]);
  expectInOrder(first.calls, callOf('DeleteParameter'), callOf('DeleteQueue', 'replaced-1'));
  expect([await scene.queueNames(), await scene.parameters()]).toEqual([[], {}]);
  expect(await scene.project.state()).toBeUndefined();

  await scene.deploy(app(1));
  const { calls, statuses } = await scene.deploy(failing(app(2)), { code: 1, flags });
  expect(statuses).toEqual({ App: 'rolled-back' });
  expectInOrder(calls, callOf('PutParameter', 'replaced-1'), callOf('DeleteQueue', 'replaced-2'));
  expect(calls.filter(callOf('DeleteQueue', '-1"'))).toEqual([]);
  await expectVersion(scene, 1);
  expect((await scene.deploy(app(1))).statuses).toEqual({ App: 'unchanged' });
});

test('after --no-rollback, or a rollback that fails, the next deploy carries on', async () => {
  const scene = await newScene(sandbox);
  await scene.deploy(app(1));
  const kept = await scene.deploy(failing(app(2)), { code: 2, flags: [...flags, '--no-rollback'] });
  expect(kept.next).toContain('deploy again');
  expect(await scene.queueNames()).toEqual(['edited', 'only-1', 'only-2', 'replaced-1', 'replaced-2']);
  expect(operationsOf((await scene.deploy(app(2))).calls)).toEqual(['DeleteQueue', 'DeleteQueue']);
  await expectVersion(scene, 2);

  const allow = scene.deny(callOf('PutParameter', 'replaced-2'));
  const stuck = await scene.deploy(failing(app(3)), { code: 2, flags });
  expect(stuck.problems.map(({ at }) => at)).toEqual(['App/Refused', 'App/Address']);
  // The parameter still names the new queue.
  expect(await scene.queueNames()).toContain('replaced-3');
  allow();
  await scene.deploy(app(3), { flags });
  await expectVersion(scene, 3);
});

test('a mapping that must make way for its successor is deleted first, and made again by a rollback', async () => {
  const scene = await newScene(sandbox);
  const mapped = (startingPosition) => (stack) => {
    const source = new cdk.aws_dynamodb.Table(stack, 'Table', {
      partitionKey: { name: 'id', type: 'S' },
      stream: cdk.aws_dynamodb.StreamViewType.NEW_IMAGE,
    });
    handler(stack, 'Reader').addEventSourceMapping('Feed', { eventSourceArn: source.tableStreamArn, startingPosition });
  };
  await scene.deploy(mapped('LATEST'));

  const { calls, changes } = await scene.deploy(failing(mapped('TRIM_HORIZON')), { code: 1 });
  expect(Object.values(changes).find(({ action }) => action === 'replace').replacement.deleteFirst).toBe(true);
  expect(operationsOf(calls).filter((operation) => operation.endsWith('Mapping'))).toEqual([
    'DeleteEventSourceMapping',
    'CreateEventSourceMapping',
    'DeleteEventSourceMapping',
    'CreateEventSourceMapping',
  ]);
  expect(await scene.mappings()).toMatchObject([{ StartingPosition: 'LATEST' }]);

  await scene.deploy(mapped('TRIM_HORIZON'));
  expect(await scene.mappings()).toMatchObject([{ StartingPosition: 'TRIM_HORIZON' }]);
});

test('what Retain keeps from a rollback is adopted by the next deploy, unless it has been deleted since', async () => {
  const scene = await newScene(sandbox);
  const s3 = sandbox.client(S3);
  const stored = (policy) => (stack) => {
    queue(stack, 'Jobs', { queueName: 'jobs' }).applyRemovalPolicy(policy);
    new cdk.aws_s3.CfnBucket(stack, 'Files', { bucketName: 'files' }).applyRemovalPolicy(policy);
  };
  const { stacks } = await scene.deploy(failing(stored(cdk.RemovalPolicy.RETAIN)), { code: 1 });
  expect(stacks[0].retained.map(({ path }) => path).sort()).toEqual(['App/Files', 'App/Jobs']);
  await s3.deleteBucket({ Bucket: 'files' });

  const { calls } = await scene.deploy(stored(cdk.RemovalPolicy.DESTROY));
  expect(operationsOf(calls)).toEqual(['CreateBucket']);

  expect((await scene.destroy()).stacks[0].retained).toEqual([]);
  expect(await scene.queueNames()).toEqual([]);
  expect((await s3.listBuckets({})).Buckets.map(({ Name }) => Name)).not.toContain('files');
});

test('a rollback does not strip what an interrupted run had left unconfirmed', async () => {
  const scene = await newScene(sandbox);
  const guarded = (stack) => {
    const bucket = new cdk.aws_s3.Bucket(stack, 'Files', {
      bucketName: 'files',
      versioned: true,
      removalPolicy: cdk.RemovalPolicy.DESTROY,
    });
    const assumedBy = new cdk.aws_iam.ServicePrincipal('lambda.amazonaws.com');
    bucket.grantRead(new cdk.aws_iam.Role(stack, 'Role', { roleName: 'reader', assumedBy }));
  };
  await scene.deploy(guarded);
  const allow = scene.deny(callOf('DeleteRolePolicy'));
  await scene.destroy({ code: 2 });
  allow();

  await scene.deploy(failing(guarded), { code: 1 });
  expect((await sandbox.client(S3).getBucketVersioning({ Bucket: 'files' })).Status).toBe('Enabled');
  expect((await sandbox.client(IAM).listRolePolicies({ RoleName: 'reader' })).PolicyNames).toHaveLength(1);
});

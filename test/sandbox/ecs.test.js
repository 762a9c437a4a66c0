import { existsSync } from 'node:fs';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { CloudWatchLogs } from '@aws-sdk/client-cloudwatch-logs';
import { ECS } from '@aws-sdk/client-ecs';
import { IAM } from '@aws-sdk/client-iam';
import { Lambda } from '@aws-sdk/client-lambda';
import { SecretsManager } from '@aws-sdk/client-secrets-manager';
import { SSM } from '@aws-sdk/client-ssm';
import { afterEach, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { ZipFile } from 'yazl';
import { PURPOSE_LABEL } from '../../src/rollouts/contract.ts';
import { uniqueName } from '../support/aws.js';
import { describeService, givenCluster, givenTaskDefinition } from '../support/ecs.js';
import { useSandbox } from '../support/sandbox.js';

const sandbox = useSandbox();
let ecs, cluster, roleArn, hookTargetArn;

// Logs its event, and gives the answers in `hookDetails.script`, one a call.
const HOOK = `exports.handler = async (event) => {
  console.log('EVENT ' + JSON.stringify(event));
  const { script = [], calls = 0 } = event.hookDetails ?? {};
  const hookStatus = script[calls] ?? 'SUCCEEDED';
  if (hookStatus === 'throw') throw new Error('broken');
  return { hookStatus, callBackDelay: 60, hookDetails: { calls: calls + 1 } };
};`;

beforeAll(async () => {
  ecs = sandbox.client(ECS);
  cluster = await givenCluster(sandbox);
  const Statement = [{ Effect: 'Allow', Principal: { Service: 'lambda.amazonaws.com' }, Action: 'sts:AssumeRole' }];
  const AssumeRolePolicyDocument = JSON.stringify({ Version: '2012-10-17', Statement });
  roleArn = (await sandbox.client(IAM).createRole({ RoleName: 'hook', AssumeRolePolicyDocument })).Role.Arn;
  const zip = new ZipFile();
  zip.addBuffer(Buffer.from(HOOK), 'index.js');
  zip.end();
  const code = { Runtime: 'nodejs22.x', Handler: 'index.handler', Code: { ZipFile: await buffer(zip.outputStream) } };
  const made = await sandbox
    .client(Lambda)
    .createFunction({ FunctionName: 'hook', Role: roleArn, Timeout: 60, ...code });
  hookTargetArn = made.FunctionArn;
  await sandbox.client(CloudWatchLogs).createLogGroup({ logGroupName: 'tasks' });
});
afterEach(() => sandbox.realistic(0));

const until = (read) => vi.waitUntil(read, { timeout: 30_000, interval: 30 });
const defining = (...containerDefinitions) => givenTaskDefinition(sandbox, undefined, { containerDefinitions });
const image = (name) => givenTaskDefinition(sandbox, name);
const hook = (lifecycleStages, script, more) => ({
  hookTargetArn,
  roleArn,
  lifecycleStages,
  hookDetails: script && { script },
  ...more,
});
const blueGreen = (...lifecycleHooks) => ({ strategy: 'BLUE_GREEN', bakeTimeInMinutes: 0, lifecycleHooks });
const local = (name, code, settings) => ({
  name,
  image: 'app:1',
  memory: 128,
  entryPoint: ['node', '-e'],
  command: [code],
  dockerLabels: { [PURPOSE_LABEL]: 'migration' },
  logConfiguration: { logDriver: 'awslogs', options: { 'awslogs-group': 'tasks', 'awslogs-stream-prefix': 'run' } },
  ...settings,
});

const recordOf = async ({ currentServiceDeployment: arn }) =>
  (await ecs.describeServiceDeployments({ serviceDeploymentArns: [arn] })).serviceDeployments[0];
const ended = (service) => until(() => recordOf(service).then((record) => record.finishedAt && record));

async function create(deploymentConfiguration, taskDefinition) {
  taskDefinition ??= await image('web:1');
  const request = { cluster, serviceName: uniqueName('web'), desiredCount: 1, taskDefinition, deploymentConfiguration };
  return (await ecs.createService(request)).service;
}
const redeploy = async ({ serviceArn: service }, changes) =>
  (await ecs.updateService({ cluster, service, forceNewDeployment: true, ...changes })).service;

async function hookEvents({ currentServiceDeployment }) {
  const { events } = await sandbox.client(CloudWatchLogs).filterLogEvents({ logGroupName: '/aws/lambda/hook' });
  const all = events.flatMap(({ message }) => /EVENT (.*)/.exec(message)?.[1] ?? []).map((text) => JSON.parse(text));
  return all.filter(({ resourceArn }) => resourceArn === currentServiceDeployment);
}

const taskOf = async (arn) => (await ecs.describeTasks({ cluster, tasks: [arn] })).tasks[0];
const stopped = (arn) => until(() => taskOf(arn).then((task) => task.lastStatus === 'STOPPED' && task));
const run = async (taskDefinition, more) => (await ecs.runTask({ cluster, taskDefinition, ...more })).tasks[0].taskArn;
async function outputOf(taskArn, name) {
  const logStreamNames = [`run/${name}/${taskArn.split('/').at(-1)}`];
  const { events } = await sandbox.client(CloudWatchLogs).filterLogEvents({ logGroupName: 'tasks', logStreamNames });
  return events.map(({ message }) => message);
}

test('a rollback leaves the list of deployments, and stays in the paged history', async () => {
  const first = await create({ deploymentCircuitBreaker: { enable: true, rollback: true } });
  const taskDefinition = await image('web:crashing');
  const record = await recordOf(await redeploy(first, { taskDefinition }));
  expect(record).toMatchObject({
    status: 'ROLLBACK_SUCCESSFUL',
    rollback: { serviceRevisionArn: (await recordOf(first)).targetServiceRevision.arn },
    deploymentCircuitBreaker: { status: 'TRIGGERED', failureCount: 3, threshold: 3 },
  });
  expect((await describeService(sandbox, first.serviceArn)).deployments).toMatchObject([
    { id: first.deployments[0].id, status: 'PRIMARY', rolloutState: 'COMPLETED', runningCount: 1 },
  ]);
  const serviceRevisionArns = [record.targetServiceRevision.arn, `${record.targetServiceRevision.arn}0`];
  expect(await ecs.describeServiceRevisions({ serviceRevisionArns })).toMatchObject({
    serviceRevisions: [{ taskDefinition }],
    failures: [{ reason: 'MISSING' }],
  });

  const list = (more) => ecs.listServiceDeployments({ cluster, service: first.serviceName, maxResults: 1, ...more });
  const page = await list();
  expect(page.serviceDeployments).toMatchObject([{ status: 'ROLLBACK_SUCCESSFUL' }]);
  const last = await list({ nextToken: page.nextToken });
  expect([last.serviceDeployments[0].status, last.nextToken]).toEqual(['SUCCESSFUL', undefined]);
  expect((await list({ status: ['STOPPED'] })).serviceDeployments).toEqual([]);
  await ecs.deleteService({ cluster, service: first.serviceName, force: true });
  await expect(list()).rejects.toMatchObject({ name: 'ServiceNotFoundException' });
});

test('a deployment can be superseded, rolled back by hand, paused and baked', async () => {
  const first = await create();
  const stuck = await redeploy(first, { taskDefinition: await image('web:unpullable') });
  const next = await redeploy(first);
  expect([(await recordOf(stuck)).status, (await recordOf(next)).status]).toEqual(['STOPPED', 'IN_PROGRESS']);
  const stop = { serviceDeploymentArn: next.currentServiceDeployment, stopType: 'ROLLBACK' };
  await ecs.stopServiceDeployment(stop);
  expect((await recordOf(next)).status).toBe('ROLLBACK_SUCCESSFUL');
  expect((await describeService(sandbox, first.serviceArn)).taskDefinition).toBe(first.taskDefinition);
  await expect(ecs.stopServiceDeployment(stop)).rejects.toMatchObject({ name: 'ConflictException' });

  const pause = { targetType: 'PAUSE', lifecycleStages: ['POST_SCALE_UP'] };
  const paused = await redeploy(first, { deploymentConfiguration: { ...blueGreen(pause), bakeTimeInMinutes: 10 } });
  const { serviceDeploymentArn, lifecycleStage, lifecycleHookDetails } = await recordOf(paused);
  expect([lifecycleStage, lifecycleHookDetails[0].status]).toEqual(['POST_SCALE_UP', 'AWAITING_ACTION']);
  sandbox.realistic(1);
  await ecs.continueServiceDeployment({ serviceDeploymentArn, hookId: lifecycleHookDetails[0].hookId });
  expect(await recordOf(paused)).toMatchObject({ status: 'IN_PROGRESS', lifecycleStage: 'BAKE_TIME' });
});

test('hooks are called in order with their details, and a rollback calls only those of the traffic shifts', async () => {
  const stages = ['POST_SCALE_UP', 'TEST_TRAFFIC_SHIFT', 'PRODUCTION_TRAFFIC_SHIFT', 'POST_PRODUCTION_TRAFFIC_SHIFT'];
  const first = await create(blueGreen(hook(stages), hook(['PRE_SCALE_UP'], ['IN_PROGRESS'])));
  const { status, targetServiceRevision } = await ended(first);
  const events = await hookEvents(first);
  expect(status).toBe('SUCCESSFUL');
  expect(events.map((event) => event.lifecycleStage)).toEqual(['PRE_SCALE_UP', 'PRE_SCALE_UP', ...stages]);
  expect(events[1]).toEqual({
    ...events[0],
    executionDetails: {
      serviceArn: first.serviceArn,
      targetServiceRevisionArn: targetServiceRevision.arn,
      testTrafficWeights: {},
      productionTrafficWeights: {},
    },
    hookDetails: { script: ['IN_PROGRESS'], calls: 1 },
  });

  const deploymentConfiguration = blueGreen(hook(stages), hook(['PRE_SCALE_UP'], ['FAILED']));
  const second = await redeploy(first, { deploymentConfiguration });
  expect(await ended(second)).toMatchObject({
    status: 'ROLLBACK_SUCCESSFUL',
    statusReason: expect.stringMatching(/PRE_SCALE_UP.*returned FAILED/),
  });
  const again = await hookEvents(second);
  expect(again.map((event) => event.lifecycleStage)).toEqual(['PRE_SCALE_UP', stages[2], stages[1]]);
  expect(again[1].executionDetails.productionTrafficWeights[targetServiceRevision.arn]).toBe(100);
  const never = { cluster, startedBy: second.deployments[0].id, desiredStatus: 'STOPPED' };
  expect((await ecs.listTasks(never)).taskArns).toEqual([]);
});

test.each([
  ['throw', 'ended with an error'],
  ['DONE', 'did not return a valid hookStatus'],
])('a first deployment whose hook does %j has nothing to roll back to', async (answer, reason) => {
  const service = await create(blueGreen(hook(['PRE_SCALE_UP'], [answer])));
  expect(await ended(service)).toMatchObject({
    status: 'ROLLBACK_FAILED',
    statusReason: expect.stringContaining(reason),
    lifecycleHookDetails: [{ status: 'FAILED', targetArn: hookTargetArn }],
  });
  expect((await describeService(sandbox, service.serviceArn)).deployments).toMatchObject([
    { rolloutState: 'FAILED', runningCount: 0 },
  ]);
});

test('a canary calls the hook at each step, with its share of the traffic', async () => {
  const canary = { strategy: 'CANARY', canaryConfiguration: { canaryPercent: 20 } };
  const lifecycleHooks = [hook(['PRODUCTION_TRAFFIC_SHIFT'])];
  const service = await redeploy(await create(), { deploymentConfiguration: { ...canary, lifecycleHooks } });
  const { arn } = (await ended(service)).targetServiceRevision;
  const events = await hookEvents(service);
  expect(events.map(({ executionDetails }) => executionDetails.productionTrafficWeights[arn])).toEqual([20, 100]);
});

test('a hook that times out takes its action, and one that AWS would refuse is refused', async () => {
  const slow = (action, timeoutInMinutes = 1) =>
    create(blueGreen(hook(['PRE_SCALE_UP'], ['IN_PROGRESS'], { timeoutConfiguration: { timeoutInMinutes, action } })));
  await expect(slow('ROLLBACK', 1441)).rejects.toThrow('at most 1440');
  await expect(create(blueGreen({ lifecycleStages: ['PRE_SCALE_UP'] }))).rejects.toThrow('hookTargetArn');
  const pause = { targetType: 'PAUSE', lifecycleStages: ['TEST_TRAFFIC_SHIFT'] };
  await expect(create(blueGreen(pause))).rejects.toThrow('cannot be configured');
  sandbox.realistic(0.001);
  const lifecycleHookDetails = [{ status: 'TIMED_OUT' }];
  expect(await ended(await slow('CONTINUE'))).toMatchObject({ status: 'SUCCESSFUL', lifecycleHookDetails });
  expect(await ended(await slow('ROLLBACK'))).toMatchObject({ status: 'ROLLBACK_FAILED', lifecycleHookDetails });
});

test('a labelled container runs once per token, with its own variables and secrets only', async () => {
  const { ARN } = await sandbox.client(SecretsManager).createSecret({ Name: 'db', SecretString: '{"port":5432}' });
  const Name = '/app/token';
  await sandbox.client(SSM).putParameter({ Name, Value: 'hush', Type: 'SecureString' });
  const { Parameter } = await sandbox.client(SSM).getParameter({ Name });
  const report = `const { env, argv } = process;
    console.log(JSON.stringify({ env, argv, cwd: process.cwd(), files: fs.readdirSync('.') })); process.exitCode = 7`;
  const taskDefinition = await defining(
    local('job', '', {
      command: [report, '$HOME; *'],
      environment: Object.entries({ A: 'own', B: 'own', AWS_PROFILE: 'real' }).map(([name, value]) => ({
        name,
        value,
      })),
      secrets: Object.entries({ PORT: `${ARN}:port::`, WHOLE: ARN, NAMED: Name, BY_ARN: Parameter.ARN }).map(
        ([name, valueFrom]) => ({ name, valueFrom }),
      ),
    }),
  );
  const overrides = { containerOverrides: [{ name: 'job', environment: [{ name: 'B', value: 'overridden' }] }] };
  const request = { clientToken: 'once', startedBy: 'me', overrides };
  const [arn, twin] = await Promise.all([run(taskDefinition, request), run(taskDefinition, request)]);
  expect(twin).toBe(arn);
  await expect(run(taskDefinition, { ...request, startedBy: 'you' })).rejects.toMatchObject({
    name: 'ConflictException',
    resourceIds: [arn],
  });
  expect(await stopped(arn)).toMatchObject({ stopCode: 'EssentialContainerExited', containers: [{ exitCode: 7 }] });
  expect((await ecs.listTasks({ cluster, startedBy: 'me', desiredStatus: 'STOPPED' })).taskArns).toEqual([arn]);
  expect((await ecs.describeTasks({ cluster, tasks: [`${arn}0`] })).failures).toMatchObject([{ reason: 'MISSING' }]);

  const { env, argv, cwd, files } = JSON.parse(await outputOf(arn, 'job'));
  expect([argv.at(-1), files, existsSync(cwd)]).toEqual(['$HOME; *', [], false]);
  expect(env).toMatchObject({
    A: 'own',
    B: 'overridden',
    PORT: '5432',
    WHOLE: '{"port":5432}',
    NAMED: 'hush',
    BY_ARN: 'hush',
  });
  expect(env).toMatchObject({ AWS_ENDPOINT_URL: sandbox.endpoint, AWS_ACCESS_KEY_ID: 'sandbox' });
  expect([env.VITEST, env.HOME, env.AWS_PROFILE]).toEqual([undefined, undefined, undefined]);
});

test.each([
  [{ entryPoint: ['no-such-program'] }, /^CannotStartContainerError.*no-such-program/],
  [{ entryPoint: [], command: [] }, /^CannotStartContainerError.*needs a command/],
  [{ secrets: [{ name: 'A', valueFrom: '/absent' }] }, /^ResourceInitializationError.*\/absent/],
  [{ logConfiguration: { logDriver: 'awslogs', options: { 'awslogs-group': 'absent' } } }, /log stream in absent/],
])('a container with %j fails to start, without an exit code', async (settings, reason) => {
  const { stopCode, stoppedReason, containers } = await stopped(await run(await defining(local('job', '', settings))));
  expect([stopCode, containers[0].exitCode]).toEqual(['TaskFailedToStart', undefined]);
  expect([stoppedReason, containers[0].reason]).toEqual([expect.stringMatching(reason), stoppedReason]);
});

test("a service's init containers run in order in each task, and a refusal trips the breaker", async () => {
  const after = (containerName) => ({ dependsOn: [{ containerName, condition: 'SUCCESS' }] });
  const migrating = (code) =>
    defining(
      local('app', 'process.exit(9)', { dockerLabels: {}, ...after('gate') }),
      local('gate', 'console.log(Date.now())', { essential: false, ...after('migrate') }),
      local('migrate', code, { essential: false }),
    );
  const thresholdConfiguration = { type: 'COUNT', value: 2 };
  const breaker = { deploymentCircuitBreaker: { enable: true, rollback: true, thresholdConfiguration } };
  const first = await create(breaker, await migrating('setTimeout(() => console.log(Date.now()), 100)'));
  expect((await ended(first)).status).toBe('SUCCESSFUL');
  const tasks = async (desiredStatus) =>
    (await ecs.listTasks({ cluster, serviceName: first.serviceName, desiredStatus })).taskArns;
  const [serving] = await tasks('RUNNING');
  const [[migrated], [gated]] = [await outputOf(serving, 'migrate'), await outputOf(serving, 'gate')];
  expect(Number(gated)).toBeGreaterThan(Number(migrated));

  const second = await redeploy(first, { taskDefinition: await migrating('process.exit(3)') });
  expect((await ended(second)).status).toBe('ROLLBACK_SUCCESSFUL');
  const refused = await Promise.all((await tasks('STOPPED')).map(taskOf));
  expect(refused.map(({ stopCode, containers }) => [stopCode, ...containers.map(({ exitCode }) => exitCode)])).toEqual(
    Array(2).fill(['TaskFailedToStart', undefined, undefined, 3]),
  );
  // Had the app's command run, this task would have stopped.
  expect(await tasks('RUNNING')).toEqual([serving]);
});

test('without a breaker a refused task is tried again until its gate passes', async () => {
  const flag = join(await mkdtemp(join(tmpdir(), 'gate-')), 'open');
  onTestFinished(() => rm(dirname(flag), { recursive: true }));
  const taskDefinition = await defining(
    { name: 'app', image: 'app:1', memory: 128, dependsOn: [{ containerName: 'gate', condition: 'SUCCESS' }] },
    local('gate', '', { essential: false, command: ['fs.statSync(process.argv[1])', flag] }),
  );
  const service = await create({}, taskDefinition);
  const failedTasks = async () => (await describeService(sandbox, service.serviceArn)).deployments[0].failedTasks;
  await until(async () => (await failedTasks()) >= 3);
  await writeFile(flag, '');
  expect([(await ended(service)).status, await failedTasks()]).toEqual(['SUCCESSFUL', 0]);
});

test('a service replaces a task that is stopped, and an unlabelled task runs nothing', async () => {
  const { serviceName } = await create();
  const [task] = (await ecs.listTasks({ cluster, serviceName })).taskArns;
  await ecs.stopTask({ cluster, task });
  expect((await ecs.listTasks({ cluster, serviceName })).taskArns).toEqual([expect.not.stringContaining(task)]);
  const unlabelled = await run(await defining(local('job', '', { dockerLabels: {}, entryPoint: ['no-such-program'] })));
  expect((await taskOf(unlabelled)).lastStatus).toBe('RUNNING');
});

test('a process ends with StopTask, at its start time-out, and on reset', async () => {
  const forever = 'console.log(process.pid); setInterval(() => {}, 1000)';
  const app = {
    name: 'app',
    image: 'app:1',
    memory: 128,
    dependsOn: [{ containerName: 'job', condition: 'COMPLETE' }],
  };
  const late = await run(await defining(local('job', forever, { essential: false, startTimeout: 1 }), app));
  const taskDefinition = await defining(local('job', forever));
  const arns = [await run(taskDefinition), await run(taskDefinition)];
  const pidOf = (arn) =>
    until(() =>
      outputOf(arn, 'job').then(
        ([line]) => Number(line),
        () => false,
      ),
    );
  const [first, second] = await Promise.all(arns.map(pidOf));
  await ecs.stopTask({ cluster, task: arns[0], reason: 'too slow' });
  expect(await stopped(arns[0])).toMatchObject({
    stopCode: 'UserInitiated',
    stoppedReason: 'too slow',
    containers: [{ exitCode: 137 }],
  });
  expect(() => process.kill(first, 0)).toThrow('ESRCH');
  expect((await stopped(late)).stoppedReason).toContain('job did not end within 1 s');
  expect(process.kill(second, 0)).toBe(true);
  await sandbox.reset();
  expect(() => process.kill(second, 0)).toThrow('ESRCH');
});

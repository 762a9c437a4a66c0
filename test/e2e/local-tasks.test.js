import { spawnSync } from 'node:child_process';
import { dirname } from 'node:path';
import { SecretsManager } from '@aws-sdk/client-secrets-manager';
import { SQS } from '@aws-sdk/client-sqs';
import { expect, test, vi } from 'vitest';
import { library } from '../constructs/scene.js';
import { newEngine } from '../support/engine.js';
import { cdk, newProject } from '../support/project.js';
import { useSandbox } from '../support/sandbox.js';

const sandbox = useSandbox();
const { aws_ecs: ecs, aws_ec2: ec2 } = cdk;
const { Migration, MigrationMode, SchemaGate, commandCheck } = library;
const hasEngine = spawnSync('docker', ['info'], { timeout: 10_000, env: { PATH: process.env.PATH } }).status === 0;
const image = ecs.ContainerImage.fromRegistry('example/app:1');
const PASSWORD = 'first half of it\nsecond $(half)';

const built = (project, name, text, props) =>
  ecs.ContainerImage.fromAsset(dirname(project.write(`${name}/Dockerfile`, text)), props);
const after = (args, flag) => args.filter((_, index) => args[index - 1] === flag);
const until = (condition) => vi.waitUntil(condition, { timeout: 60_000 });

test('a task runs in order with the deployed names and secrets, and leaves nothing', async () => {
  const project = await newProject(sandbox);
  const engine = newEngine();
  const SecretString = JSON.stringify({ password: PASSWORD, token: 'a-dynamic-token' });
  const { ARN } = await sandbox.client(SecretsManager).createSecret({ Name: 'login', SecretString });
  await project.deploy((stack) => new cdk.aws_sqs.Queue(stack, 'Jobs'));
  const assembly = project.synth((stack) => {
    const login = cdk.aws_secretsmanager.Secret.fromSecretCompleteArn(stack, 'Login', ARN);
    const task = new ecs.FargateTaskDefinition(stack, 'Report', { volumes: [{ name: 'scratch' }] });
    const app = task.addContainer('app', {
      image: built(project, 'app', 'FROM scratch', { buildArgs: { NOTE: 'a b; $HOME' } }),
      entryPoint: ['tini', '--'],
      command: ['report', 'a b; $HOME'],
      user: '1000',
      workingDirectory: '/srv',
      environment: {
        QUEUE: new cdk.aws_sqs.Queue(stack, 'Jobs').queueUrl,
        TOKEN: login.secretValueFromJson('token').unsafeUnwrap(),
        DOCKER_HOST: 'for the container alone',
        SAYS: `\x1b[2Jlogin ${PASSWORD} a-dynamic-token\n`,
        EXITS: '7',
      },
      secrets: { PASSWORD: ecs.Secret.fromSecretsManager(login, 'password') },
      portMappings: [{ containerPort: 80 }],
      logging: ecs.LogDrivers.awsLogs({ streamPrefix: 'app' }),
      ulimits: [{ name: ecs.UlimitName.NOFILE, softLimit: 1, hardLimit: 2 }],
    });
    const cache = task.addContainer('cache', { image, environment: { SICK: '1' }, healthCheck: { command: ['ping'] } });
    const seed = task.addContainer('seed', { image, essential: false, environment: { EXITS: '0' } });
    seed.addContainerDependencies({ container: cache, condition: 'HEALTHY' });
    app.addContainerDependencies({ container: seed, condition: 'SUCCESS' });
    seed.addMountPoints({ sourceVolume: 'scratch', containerPath: '/out', readOnly: false });
    app.addMountPoints({ sourceVolume: 'scratch', containerPath: '/a,b', readOnly: true });
  });
  const args = ['local', 'run-task', 'App/Report', '--app', assembly, '--from-state', '--publish', '80=8080'];
  const { output } = await project.run(args, { env: engine.env, code: 7 });

  expect(engine.story('run', 'exec', 'stop').join(', ')).toBe(
    'run network, run cache, exec cache, exec cache, run seed, run app, stop cache',
  );
  const [network, cache, seed, app] = engine.runs();
  const build = engine.calls().find(([verb]) => verb === 'build');
  expect(after(build, '--build-arg')).toEqual(['NOTE=a b; $HOME']);
  expect(app.args.slice(-4)).toEqual([...after(build, '--tag'), '--', 'report', 'a b; $HOME']);
  expect(['--entrypoint', '--user', '--workdir'].flatMap((flag) => after(app.args, flag))).toEqual([
    'tini',
    '1000',
    '/srv',
  ]);
  expect(engine.calls()).toContainEqual(['exec', cache.id, '/bin/sh', '-c', 'ping']);
  expect(after(network.args, '--publish')).toEqual(['127.0.0.1:8080:80/tcp']);
  for (const each of [cache, seed, app]) expect(after(each.args, '--network')).toEqual([`container:${network.id}`]);
  const [volume] = /source=[\w-]+/.exec(after(seed.args, '--mount')[0]);
  expect(after(app.args, '--mount')[0]).toMatch(new RegExp(`${volume},"target=/a,b",.*readonly$`));
  const [QUEUE] = (await sandbox.client(SQS).listQueues({})).QueueUrls;
  const variables = engine.variablesOf(app);
  expect(variables).toMatchObject({ PASSWORD, TOKEN: 'a-dynamic-token', QUEUE, AWS_REGION: 'us-east-1' });
  expect(new URL(variables.AWS_ENDPOINT_URL).hostname).toBe('host.docker.internal');
  expect(app.args).toContain('DOCKER_HOST=for the container alone');

  expect(output + engine.calls().join()).not.toMatch(/half|a-dynamic-token/);
  expect(output).toContain('app | \\u001b[2Jlogin ****');
  expect(output).toContain('port 80/tcp is at 127.0.0.1:8080');
  expect(output).toMatch(/not applied locally: .*TaskRoleArn.*app\.Ulimits/);
  expect(output).toContain('A Linux engine does not');
  expect(engine.left()).toEqual([]);
});

test('a service migrates once, when its mode says, and goes at Ctrl-C', async () => {
  const project = await newProject(sandbox);
  const assembly = project.synth((stack) => {
    const cluster = new ecs.Cluster(stack, 'Cluster', { vpc: new ec2.Vpc(stack, 'Vpc', { maxAzs: 1 }) });
    const service = (id, mode, EXITS) => {
      const taskDefinition = new ecs.FargateTaskDefinition(stack, `${id}Task`);
      const healthCheck = { command: ['CMD', 'probe'] };
      taskDefinition.addContainer('web', { image, portMappings: [{ containerPort: 3000 }], healthCheck });
      const made = new ecs.FargateService(stack, id, { cluster, taskDefinition, desiredCount: 2 });
      new Migration(made, 'Migration', { command: ['migrate'], mode, environment: { EXITS } });
      return made;
    };
    const check = commandCheck({ command: ['check'], environment: { EXITS: '10' } });
    service('Before', MigrationMode.BEFORE_SCALE_UP, '0');
    service('After', MigrationMode.AFTER_SCALE_UP, '4');
    new SchemaGate(service('Init', MigrationMode.INIT_CONTAINER, '0'), 'Gate', { check });
  });
  const start = (args, engine = newEngine()) => ({
    engine,
    ...project.start(['local', ...args, '--app', assembly], { env: engine.env }),
    commands: () =>
      engine.runs().flatMap((run) => (run.name === 'network' ? [] : run.name === 'web' ? 'web' : run.args.at(-1))),
  });

  const before = start(['start-service', 'Before']);
  await until(() => before.text.output.includes('The service is running') || before.child.exitCode !== null);
  before.child.kill('SIGINT');
  expect((await before.done).code, before.text.output).toBe(0);
  expect(before.commands()).toEqual(['migrate', 'web', 'web']);
  const ports = before.engine.runs().flatMap(({ args }) => after(args, '--publish'));
  expect(ports.sort()).toEqual(['127.0.0.1:3000:3000/tcp', '127.0.0.1::3000/tcp']);
  expect(before.engine.story('stop')).toEqual(['stop web', 'stop web']);

  const later = start(['start-service', 'After', '--replicas', '3']);
  expect(await later.done).toMatchObject({ code: 1, stderr: expect.stringMatching(/migration failed: .* code 4/) });
  expect(later.commands()).toEqual(['web', 'web', 'web', 'migrate']);
  expect(later.text.output.split('migration/')[0].match(/is healthy/g)).toHaveLength(3);

  const gated = start(['run-task', 'InitTask', '--host-network']);
  expect((await gated.done).code, gated.text.output).toBe(10);
  expect(gated.commands()).toEqual(['migrate', 'check']);
  expect(gated.engine.runs().flatMap(({ args }) => after(args, '--network'))).toEqual(['host', 'host']);
  expect(gated.engine.variablesOf(gated.engine.runs()[0]).AWS_ENDPOINT_URL).toBe(sandbox.env.AWS_ENDPOINT_URL);

  const deaf = start(['start-service', 'Before', '--replicas', '1'], newEngine('deaf'));
  await until(() => deaf.text.output.includes('The service is running'));
  deaf.child.kill('SIGINT');
  await until(() => deaf.engine.story('stop').length > 0);
  deaf.child.kill('SIGINT');
  expect((await deaf.done).code).toBe(130);
  for (const { engine } of [before, later, gated, deaf]) expect(engine.left()).toEqual([]);
});

test('what cannot run is refused by name before any container starts', async () => {
  const project = await newProject(sandbox);
  const assembly = project.synth((stack) => {
    const task = (id, props) => new ecs.FargateTaskDefinition(stack, id).addContainer('app', { image, ...props });
    task('Broken', { image: built(project, 'broken', 'BROKEN') });
    task('Files', { environmentFiles: [ecs.EnvironmentFile.fromAsset(project.write('app.env', 'A=1'))] });
    task('Leaky', { command: [cdk.SecretValue.secretsManager('login').unsafeUnwrap()] });
    const looped = task('Looped');
    looped.addContainerDependencies({ container: looped, condition: 'START' });
  });
  const engine = newEngine();
  for (const [target, expected, CDK_DOCKER = engine.env.CDK_DOCKER] of [
    ['Broken', /image could not be built.*unknown instruction: BROKEN/s],
    ['Broken', /Docker is needed, and "no-such-docker"/, 'no-such-docker'],
    ['Files', /app\.EnvironmentFiles cannot run locally/],
    ['Leaky', /a secret in app\.Command/],
    ['Looped', /app -> app/],
  ]) {
    const args = ['local', 'run-task', target, '--app', assembly];
    expect((await project.run(args, { env: { ...engine.env, CDK_DOCKER }, code: 1 })).stderr).toMatch(expected);
  }
  expect(engine.runs()).toEqual([]);
});

test.runIf(hasEngine)("in a real Docker engine, a task's containers share a network and a volume", async () => {
  const project = await newProject(sandbox);
  const assembly = project.synth((stack) => {
    const task = new ecs.FargateTaskDefinition(stack, 'Task', { volumes: [{ name: 'site' }] });
    const busybox = ecs.ContainerImage.fromRegistry('public.ecr.aws/docker/library/busybox:1.37');
    const add = (name, script, props) => {
      const container = task.addContainer(name, { image: busybox, command: ['sh', '-c', script], ...props });
      container.addMountPoints({ sourceVolume: 'site', containerPath: '/site', readOnly: false });
      return container;
    };
    const fetch = 'wget -qO- http://127.0.0.1:8000/';
    const seed = add('seed', 'echo "$WORD" >/site/index.html', { essential: false, environment: { WORD: 'shared' } });
    const web = add('web', 'httpd -f -p 8000 -h /site', {
      healthCheck: { command: [fetch] },
      stopTimeout: cdk.Duration.seconds(2),
    });
    web.addContainerDependencies({ container: seed, condition: 'SUCCESS' });
    add('client', `${fetch}; exit 5`).addContainerDependencies({ container: web, condition: 'HEALTHY' });
  });
  const listed = () =>
    spawnSync('docker', ['ps', '-aq', '--filter', 'label=crowfly.local'], { encoding: 'utf8' }).stdout;
  const earlier = listed();
  expect((await project.run(['local', 'run-task', '--app', assembly], { code: 5 })).output).toContain(
    'client | shared',
  );
  expect(listed()).toBe(earlier);
});

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cdk } from '../support/project.js';
import { constructs, containerOf, containersOf, newScene, prismaFolder, resourcesOf } from './gate-scene.js';

const { awaitMigrations, commandCheck, Migration, MigrationMode, prismaCheck, SchemaGate } = constructs;
const { aws_ecs: ecs, aws_rds: rds } = cdk;

const gateOn = (service, database, options) =>
  new SchemaGate(service, 'Gate', {
    database,
    check: prismaCheck({ migrations: prismaFolder(['1_init']), secret: database.secret, ...options }),
  });
const migrate = (service, mode) => new Migration(service, 'Migrate', { command: ['migrate'], mode });
const byName = (list, key) => Object.fromEntries(list.map((item) => [item.Name, item[key]]));
const after = (ContainerName) => ({ ContainerName, Condition: 'SUCCESS' });
const warningsOf = ({ messages }) =>
  messages
    .filter(({ entry }) => String(entry.data).includes('crowfly:gate'))
    .map(({ id, level, entry }) => `${level} ${id}: ${entry.data}`);

/** Runs `steps` forwards on one service and backwards on another. */
function inBothOrders(scene, steps) {
  const [first, second] = ['Forwards', 'Backwards'].map((id) => scene.service(id));
  for (const step of steps) step(first);
  for (const step of steps.toReversed()) step(second);
  return ['Forwards', 'Backwards'];
}

test("the gate runs between an init migration and the app, with its own secrets, logs and the database's door", () => {
  const scene = newScene();
  const database = scene.database();
  const services = inBothOrders(scene, [
    (service) => migrate(service),
    (service) => gateOn(service, database, { databaseName: 'shop' }),
    (service) => service.taskDefinition.addContainer('second', { image: ecs.ContainerImage.fromRegistry('shop:1') }),
  ]);
  const artifact = scene.synth();
  for (const id of services) {
    const containers = containersOf(artifact, `${id}Task`);
    const migration = containers.find(({ Command }) => Command?.[0] === 'migrate');
    const gate = containerOf(artifact, `${id}Task`, 'Gate');
    expect(gate).toMatchObject({
      Essential: false,
      StartTimeout: 120,
      DockerLabels: { 'crowfly.purpose': 'schema-gate' },
      DependsOn: [after(migration.Name)],
      LogConfiguration: { LogDriver: 'awslogs' },
    });
    expect(migration.DependsOn).toBeUndefined();
    expect(byName(gate.Environment, 'Value')).toMatchObject({
      PGHOST: { 'Fn::GetAtt': [expect.any(String), 'Endpoint.Address'] },
      PGPORT: { 'Fn::GetAtt': [expect.any(String), 'Endpoint.Port'] },
      PGDATABASE: 'shop',
    });
    expect(gate.Secrets.map(({ Name }) => Name)).toEqual(['PGUSER', 'PGPASSWORD']);
    for (const name of ['app', 'second']) {
      const app = containerOf(artifact, `${id}Task`, name);
      expect(app.DependsOn).toContainEqual(after('Gate'));
      expect(app.Secrets).toBeUndefined();
    }
    const policy = resourcesOf(artifact, 'AWS::IAM::Policy').find(([key]) => key.startsWith(`${id}TaskExecutionRole`));
    expect(JSON.stringify(policy)).toMatch(
      /secretsmanager:GetSecretValue.*logs:PutLogEvents|logs:PutLogEvents.*secretsmanager:GetSecretValue/,
    );
    expect(resourcesOf(artifact, 'AWS::EC2::SecurityGroupIngress').map(([, rule]) => rule.Properties)).toContainEqual(
      expect.objectContaining({
        GroupId: { 'Fn::GetAtt': [expect.stringMatching(/^DbSecurityGroup/), 'GroupId'] },
        SourceSecurityGroupId: { 'Fn::GetAtt': [expect.stringMatching(`^${id}SecurityGroup`), 'GroupId'] },
      }),
    );
  }
  expect(warningsOf(artifact)).toEqual([]);
});

test("the gate stays out of a hook migration's task", () => {
  const scene = newScene();
  const database = scene.database();
  inBothOrders(scene, [
    (service) => migrate(service, MigrationMode.BEFORE_SCALE_UP),
    (service) => gateOn(service, database),
  ]);
  const tasks = resourcesOf(scene.synth(), 'AWS::ECS::TaskDefinition').map(([, { Properties }]) =>
    Properties.ContainerDefinitions.map(({ DockerLabels, DependsOn = [] }) =>
      [DockerLabels?.['crowfly.purpose'] ?? 'app', ...DependsOn.map(({ ContainerName }) => ContainerName)].join(
        ' after ',
      ),
    ).join(', '),
  );
  expect(tasks.toSorted((a, b) => a.localeCompare(b))).toEqual([
    'app after Gate, schema-gate',
    'app after Gate, schema-gate',
    'migration',
    'migration',
  ]);
});

test('a gate that could only refuse is left out, with a warning', () => {
  const scene = newScene();
  const database = scene.database();
  inBothOrders(scene, [
    (service) => migrate(service, MigrationMode.AFTER_SCALE_UP),
    (service) => gateOn(service, database),
  ]);
  gateOn(scene.service('ByEngine'), scene.database('MySql', rds.DatabaseInstanceEngine.MYSQL));
  gateOn(scene.service('ByLock'), database, { migrations: prismaFolder(['1_init'], 'sqlite') });
  const artifact = scene.synth();
  expect(warningsOf(artifact).toSorted()).toEqual([
    expect.stringMatching(/^warning \/App\/Backwards\/Gate: .*left out.*after scale-up/),
    expect.stringMatching(/^warning \/App\/ByEngine\/Gate: .*left out.*database is mysql/),
    expect.stringMatching(/^warning \/App\/ByLock\/Gate: .*left out.*are for sqlite/),
    expect.stringMatching(/^warning \/App\/Forwards\/Gate: .*left out.*after scale-up/),
  ]);
  expect(JSON.stringify(artifact.template)).not.toMatch(/schema-gate|"Gate"|SecurityGroupIngress|GetSecretValue/);
});

test.each([
  [
    'its gate',
    (owner, database) => gateOn(owner, database, { secret: new cdk.aws_secretsmanager.Secret(owner, 'Own') }),
  ],
  ['a rule', (owner, database) => database.connections.allowDefaultPortFrom(owner)],
  [
    'the secret',
    ({ taskDefinition }, { secret }) =>
      taskDefinition.defaultContainer.addSecret('DB', ecs.Secret.fromSecretsManager(secret, 'password')),
  ],
  [
    'the host',
    ({ taskDefinition }, database) =>
      taskDefinition.defaultContainer.addEnvironment('DB', `pg://${database.instanceEndpoint.hostname}`),
  ],
])(
  "a gated service that does not wait for the database's owner, known by %s, is warned and keeps its gate",
  (_, use) => {
    const scene = newScene();
    const database = scene.database();
    const [eager, patient, stranger, web] = ['Eager', 'Patient', 'Stranger', 'Web'].map((id) => scene.service(id));
    gateOn(eager, database);
    gateOn(patient, database);
    gateOn(stranger, scene.database('Other'));
    migrate(web, MigrationMode.BEFORE_SCALE_UP);
    awaitMigrations(patient, web);
    use(web, database);
    const artifact = scene.synth();
    expect(warningsOf(artifact)).toEqual([
      expect.stringMatching(
        /^warning \/App\/Eager\/Gate: App\/Eager shares its database with App\/Web.*awaitMigrations/,
      ),
    ]);
    expect(containerOf(artifact, 'EagerTask', 'app').DependsOn).toEqual([after('Gate')]);
    const [, service] = resourcesOf(artifact, 'AWS::ECS::Service').find(([id]) => id.startsWith('Eager'));
    expect(service.DependsOn).toContainEqual(expect.stringMatching(/^DbSecurityGroupfromAppEager/));
  },
);

test("a command runs in the app's image with its environment, secrets and logs, unless it has an image of its own", () => {
  const scene = newScene();
  const secret = (id) => ecs.Secret.fromSecretsManager(new cdk.aws_secretsmanager.Secret(scene.stack, id));
  const web = scene.service('Web', {
    entryPoint: ['tini', '--'],
    environment: { A: 'app', B: 'app' },
    secrets: { URL: secret('Url'), C: secret('C') },
    logging: ecs.LogDrivers.awsLogs({ streamPrefix: 'web' }),
    portMappings: [{ containerPort: 80 }],
  });
  const proxy = web.taskDefinition.addContainer('proxy', { image: ecs.ContainerImage.fromRegistry('proxy:1') });
  const containerDependencies = [{ container: proxy, condition: ecs.ContainerDependencyCondition.START }];
  const check = commandCheck({ command: ['check', '$it'], environment: { B: 'gate', C: 'gate' } });
  new SchemaGate(web, 'Gate', { check, containerDependencies });
  const image = ecs.ContainerImage.fromRegistry('tool:1');
  new SchemaGate(web, 'Other gate', { check: commandCheck({ command: ['tool'], image }), containerDependencies });
  web.taskDefinition.defaultContainer.addEnvironment('LATE', 'app');

  const [app, sidecar, gate, other] = containersOf(scene.synth(), 'WebTask');
  const { Image, EntryPoint, LogConfiguration } = app;
  expect(gate).toMatchObject({
    Image,
    EntryPoint,
    LogConfiguration,
    Command: ['check', '$it'],
    Secrets: [app.Secrets[0]],
  });
  expect(byName(gate.Environment, 'Value')).toEqual({ A: 'app', B: 'gate', C: 'gate', LATE: 'app' });
  expect(
    [gate.PortMappings, sidecar.DependsOn, other.Environment, other.Secrets, other.EntryPoint].filter(Boolean),
  ).toEqual([]);
  expect(other.Image).toBe('tool:1');
  expect(app.DependsOn).toEqual([after('Gate'), after('Other-gate')]);
});

test('bad input is refused with its place and a next step', () => {
  const scene = newScene();
  const database = scene.database();
  const hollow = prismaFolder(['1_init', '2_more']);
  rmSync(join(hollow, '2_more', 'migration.sql'));
  const cases = [
    [{ migrations: join(hollow, 'absent') }, /there is no folder .*absent\. Set migrations/],
    [{ migrations: prismaFolder([]) }, /holds no migration\. Make one/],
    [{ migrations: hollow }, /2_more has no migration\.sql\. Restore/],
    [{ migrations: prismaFolder(['1_init'], '') }, /migration_lock\.toml is missing or names no provider/],
    [{ secret: undefined }, /either secret or url/],
    [{ url: ecs.Secret.fromSecretsManager(database.secret) }, /either secret or url/],
    [{ timeout: cdk.Duration.minutes(2) }, /from 1 to 55/],
  ];
  for (const [index, [options, message]] of cases.entries()) {
    const service = scene.service(`S${index}`);
    expect(() => gateOn(service, database, options)).toThrow(new RegExp(`^App/S${index}/Gate: .*${message.source}`));
  }
  expect(() => gateOn(scene.stack, database)).toThrow('cannot have a schema gate');
  const check = commandCheck({ command: [] });
  expect(() => new SchemaGate(scene.service('Web'), 'Gate', { check })).toThrow('command is empty');
});

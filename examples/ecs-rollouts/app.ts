import * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as ecs from 'aws-cdk-lib/aws-ecs';
import * as logs from 'aws-cdk-lib/aws-logs';
import * as rds from 'aws-cdk-lib/aws-rds';
import { App, RemovalPolicy, Stack } from 'aws-cdk-lib/core';
import { Migration, MigrationMode, SchemaGate, awaitMigrations, commandCheck } from 'crowfly/constructs';

const stack = new Stack(new App(), 'EcsRollouts');
const vpc = new ec2.Vpc(stack, 'Vpc', { maxAzs: 2, natGateways: 1 });
const cluster = new ecs.Cluster(stack, 'Cluster', { vpc });
const logGroup = new logs.LogGroup(stack, 'Logs', { removalPolicy: RemovalPolicy.DESTROY });

const admin = new rds.DatabaseSecret(stack, 'Admin', { username: 'shop' });
const database = new rds.DatabaseInstance(stack, 'Database', {
  vpc,
  engine: rds.DatabaseInstanceEngine.postgres({ version: rds.PostgresEngineVersion.VER_17 }),
  instanceType: ec2.InstanceType.of(ec2.InstanceClass.T4G, ec2.InstanceSize.MICRO),
  allocatedStorage: 20,
  storageEncrypted: true,
  databaseName: 'shop',
  credentials: rds.Credentials.fromSecret(admin),
  removalPolicy: RemovalPolicy.DESTROY,
});

// Stock images stand in for your own. Changing RELEASE starts a deployment.
function service(name: string, image: string, command?: string[]): ecs.FargateService {
  const taskDefinition = new ecs.FargateTaskDefinition(stack, `${name}Task`);
  taskDefinition.addContainer('app', {
    image: ecs.ContainerImage.fromRegistry(image),
    command,
    environment: { PGHOST: database.dbInstanceEndpointAddress, RELEASE: process.env.RELEASE ?? '1' },
    logging: ecs.LogDrivers.awsLogs({ logGroup, streamPrefix: name }),
  });
  const made = new ecs.FargateService(stack, name, {
    cluster,
    taskDefinition,
    minHealthyPercent: 100,
    circuitBreaker: { rollback: true },
  });
  database.connections.allowDefaultPortFrom(made);
  return made;
}

const web = service('Web', 'nginx:stable');
const worker = service('Worker', 'postgres:17', ['sleep', 'infinity']);

const login = new rds.DatabaseSecret(stack, 'Login', { username: 'worker' });
const migrate = String.raw`psql -v ON_ERROR_STOP=1 <<'SQL'
CREATE TABLE IF NOT EXISTS orders (id bigint PRIMARY KEY);
SELECT 'CREATE USER worker' WHERE to_regrole('worker') IS NULL \gexec
\getenv password WORKER_PASSWORD
ALTER USER worker PASSWORD :'password';
GRANT SELECT ON orders TO worker;
SQL`;

// Only the migration's roles can read the admin password.
new Migration(web, 'Migration', {
  mode: MigrationMode.BEFORE_SCALE_UP,
  image: ecs.ContainerImage.fromRegistry('postgres:17'),
  // The sandbox has no database to connect to: try it with MIGRATE='echo migrated', or 'exit 3'.
  command: ['sh', '-c', process.env.MIGRATE ?? migrate],
  environment: { PGUSER: 'shop' },
  secrets: {
    PGPASSWORD: ecs.Secret.fromSecretsManager(admin, 'password'),
    WORKER_PASSWORD: ecs.Secret.fromSecretsManager(login, 'password'),
  },
  separateRoles: true,
});
awaitMigrations(worker, web);

// With Prisma, the check is prismaCheck({ migrations: 'prisma/migrations', secret: login, databaseName: 'shop' }).
// MIGRATE makes no table to look for, so the gate then runs CHECK: try 'exit 1'.
const check = process.env.MIGRATE ? (process.env.CHECK ?? 'true') : 'psql -c "SELECT id FROM orders LIMIT 0"';
new SchemaGate(worker, 'SchemaGate', {
  database,
  check: commandCheck({
    command: ['sh', '-c', check],
    environment: { PGUSER: 'worker', PGDATABASE: 'shop' },
    secrets: { PGPASSWORD: ecs.Secret.fromSecretsManager(login, 'password') },
  }),
});

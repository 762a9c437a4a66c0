import { CloudWatchLogs } from '@aws-sdk/client-cloudwatch-logs';
import { ECS } from '@aws-sdk/client-ecs';
import { SecretsManager } from '@aws-sdk/client-secrets-manager';
import { expect, onTestFinished, test } from 'vitest';
import { startPostgres } from '../support/postgres.js';
import { cdk, newProject } from '../support/project.js';
import { useSandbox } from '../support/sandbox.js';
import { constructs, newScene, prismaFolder, prismaTable } from './gate-scene.js';

const { Migration, prismaCheck, SchemaGate } = constructs;
const { aws_ecs: ecs } = cdk;
const sandbox = useSandbox();

test('the gate refuses a rollout on an old schema, and lets it through after the migration', async () => {
  const project = await newProject(sandbox);
  const postgres = await startPostgres();
  onTestFinished(() => postgres.stop());
  const apply = (name) => `INSERT INTO _prisma_migrations (migration_name, finished_at) VALUES ('${name}', now())`;
  postgres.sql(prismaTable('_prisma_migrations') + apply('1_init'));
  const { ARN } = await sandbox.client(SecretsManager).createSecret({
    Name: 'url',
    SecretString: `postgresql://postgres:${postgres.env.PGPASSWORD}@127.0.0.1:${postgres.port}/postgres?pool_timeout=5`,
  });
  const logs = sandbox.client(CloudWatchLogs);
  await logs.createLogGroup({ logGroupName: 'gate' });
  const said = async () => (await logs.filterLogEvents({ logGroupName: 'gate' })).events.map(({ message }) => message);

  const app = (migrate) => (stack) => {
    const web = newScene(stack).service('Web', {}, { circuitBreaker: { rollback: true } });
    const url = ecs.Secret.fromSecretsManager(cdk.aws_secretsmanager.Secret.fromSecretCompleteArn(stack, 'Url', ARN));
    const logGroup = cdk.aws_logs.LogGroup.fromLogGroupName(stack, 'Logs', 'gate');
    new SchemaGate(web, 'Gate', {
      check: prismaCheck({
        migrations: prismaFolder(['1_init', '2_orders']),
        url,
        environment: { PATH: postgres.path },
      }),
      logging: ecs.LogDrivers.awsLogs({ logGroup, streamPrefix: 'web' }),
    });
    if (migrate)
      new Migration(web, 'Migrate', { command: ['psql', '-Xc', apply('2_orders')], environment: postgres.env });
  };

  const refused = await project.deploy(app(false), { code: 1 });
  expect(refused.output).toMatch(/Gate.*\b10\b/);
  expect([...new Set(await said())]).toEqual([expect.stringContaining('lacks migration 2_orders')]);

  await project.deploy(app(true));
  expect(await said()).toContain('Schema gate: the database has migration 2_orders.');
  const client = sandbox.client(ECS);
  const [cluster] = (await client.listClusters({})).clusterArns;
  const { serviceArns } = await client.listServices({ cluster });
  const { services } = await client.describeServices({ cluster, services: serviceArns });
  expect(services).toMatchObject([{ runningCount: 1, deployments: [{ rolloutState: 'COMPLETED' }] }]);
});

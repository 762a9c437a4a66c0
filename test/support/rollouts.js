// An app whose web service migrates in a hook and whose worker awaits that, and ways to see what ECS did with it.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { ECS } from '@aws-sdk/client-ecs';
import { cdk, CLI, newProject } from './project.js';

const { aws_ec2: ec2, aws_ecs: ecs } = cdk;
const constructs = createRequire(import.meta.url)(join(dirname(CLI), 'constructs.cjs'));

// The version says how the migration behaves.
const MIGRATE = `const { JOURNAL, VERSION } = process.env;
require('fs').appendFileSync(JOURNAL, VERSION + ' ');
if (VERSION === 'endless') setInterval(() => {}, 1000);
else setTimeout(() => process.exit(VERSION === 'broken' ? 3 : 0), VERSION === 'slow' ? 1500 : 0);`;

function shop(stack, journal, version, { image = 'shop', barrierTimeout, mode = 'BEFORE_SCALE_UP' }) {
  const subnetConfiguration = [{ name: 'inner', subnetType: ec2.SubnetType.PRIVATE_ISOLATED }];
  const vpc = new ec2.Vpc(stack, 'Vpc', { maxAzs: 1, subnetConfiguration, restrictDefaultSecurityGroup: false });
  const cluster = new ecs.Cluster(stack, 'Cluster', { vpc, clusterName: 'shop' });
  const [web, worker] = ['web', 'worker'].map((serviceName) => {
    const taskDefinition = new ecs.FargateTaskDefinition(stack, `${serviceName}Task`);
    taskDefinition.addContainer('app', {
      image: ecs.ContainerImage.fromRegistry(serviceName === 'web' ? image : 'shop'),
      environment: { JOURNAL: journal, VERSION: version },
    });
    const settings = { serviceName, minHealthyPercent: 100, circuitBreaker: { rollback: true } };
    return new ecs.FargateService(stack, serviceName, { cluster, taskDefinition, ...settings });
  });
  new constructs.Migration(web, 'Migration', {
    command: [process.execPath, '-e', MIGRATE],
    image: ecs.ContainerImage.fromRegistry('shop'),
    mode: constructs.MigrationMode[mode],
  });
  constructs.RolloutBarrier.of(web, { timeout: barrierTimeout });
  constructs.awaitMigrations(worker, web);
}

export async function newShop(sandbox) {
  const project = await newProject(sandbox);
  const journal = project.write('journal', '');
  const client = sandbox.client(ECS);
  const cluster = 'shop';
  const service = async (name) => (await client.describeServices({ cluster, services: [name] })).services[0];
  return {
    project,
    service,
    deploy: (version, { flags = [], code, ...options } = {}) =>
      project.deploy((stack) => shop(stack, journal, version, options), {
        code,
        flags: ['--iam-wait', '0s', ...flags],
      }),
    /** The versions whose migration has started. */
    migrated: () => readFileSync(journal, 'utf8').split(' ').filter(Boolean),
    /** Oldest first. */
    async deployments(name) {
      const { serviceDeployments } = await client.listServiceDeployments({ cluster, service: name, maxResults: 100 });
      return serviceDeployments.toSorted((a, b) => a.createdAt - b.createdAt);
    },
    async versionOf(name) {
      const { taskDefinition } = await client.describeTaskDefinition(await service(name).then(revisionOf));
      return taskDefinition.containerDefinitions[0].environment.find((each) => each.name === 'VERSION').value;
    },
  };
}

const revisionOf = ({ taskDefinition }) => ({ taskDefinition });

export const statuses = (deployments) => deployments.map(({ status }) => status);
export const callsTo = (calls, operation) => calls.filter((call) => call.operation === operation);

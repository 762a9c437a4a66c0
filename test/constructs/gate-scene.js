import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { inject } from 'vitest';
import { cdk, CLI } from '../support/project.js';

export const constructs = createRequire(import.meta.url)(join(dirname(CLI), 'constructs.cjs'));
const { aws_ec2: ec2, aws_ecs: ecs, aws_rds: rds } = cdk;

export function prismaFolder(migrations, provider = 'postgresql') {
  const folder = mkdtempSync(join(inject('scratch'), 'migrations-'));
  if (provider) writeFileSync(join(folder, 'migration_lock.toml'), `# A comment\nprovider = "${provider}"\n`);
  for (const migration of migrations) {
    mkdirSync(join(folder, migration));
    writeFileSync(join(folder, migration, 'migration.sql'), 'SELECT 1;');
  }
  return folder;
}

export const prismaTable = (table) => `CREATE TABLE ${table} (
  migration_name varchar(255) NOT NULL, started_at timestamptz NOT NULL DEFAULT now(),
  finished_at timestamptz, rolled_back_at timestamptz, logs text);`;

export function newScene(
  stack = new cdk.Stack(new cdk.App({ outdir: mkdtempSync(join(inject('scratch'), 'gate-')) }), 'App'),
) {
  const vpc = new ec2.Vpc(stack, 'Vpc', { natGateways: 0, restrictDefaultSecurityGroup: false });
  const cluster = new ecs.Cluster(stack, 'Cluster', { vpc });
  const vpcSubnets = { subnetType: ec2.SubnetType.PRIVATE_ISOLATED };
  return {
    stack,
    cluster,
    service(id, container = {}, props = {}) {
      const taskDefinition = new ecs.FargateTaskDefinition(stack, `${id}Task`);
      taskDefinition.addContainer('app', { image: ecs.ContainerImage.fromRegistry('shop:1'), ...container });
      return new ecs.FargateService(stack, id, { cluster, taskDefinition, vpcSubnets, ...props });
    },
    database: (id = 'Db', engine = rds.DatabaseInstanceEngine.POSTGRES) =>
      new rds.DatabaseInstance(stack, id, { engine, vpc, vpcSubnets }),
    synth: () => stack.node.root.synth().getStackByName('App'),
  };
}

export const resourcesOf = ({ template }, type) =>
  Object.entries(template.Resources).filter(([, { Type }]) => Type === type);

export const containersOf = (artifact, task) =>
  resourcesOf(artifact, 'AWS::ECS::TaskDefinition').find(([id]) => id.startsWith(task))[1].Properties
    .ContainerDefinitions;

export const containerOf = (artifact, task, name) => containersOf(artifact, task).find(({ Name }) => Name === name);

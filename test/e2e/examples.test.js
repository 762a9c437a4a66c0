import { join, resolve } from 'node:path';
import { CloudFront } from '@aws-sdk/client-cloudfront';
import { EC2 } from '@aws-sdk/client-ec2';
import { ECS } from '@aws-sdk/client-ecs';
import { RDS } from '@aws-sdk/client-rds';
import { S3 } from '@aws-sdk/client-s3';
import { expect, test } from 'vitest';
import { certificate } from '../support/client-vpn.js';
import { newProject, resourceWrites } from '../support/project.js';
import { useSandbox } from '../support/sandbox.js';

const sandbox = useSandbox();

const ownVpcs = async () =>
  (await sandbox.client(EC2).describeVpcs({})).Vpcs.filter(({ IsDefault }) => !IsDefault).length;

async function observeService() {
  const ecs = sandbox.client(ECS);
  const [cluster] = (await ecs.listClusters({})).clusterArns;
  const rds = sandbox.client(RDS);
  return {
    vpcs: await ownVpcs(),
    tasks: cluster ? (await ecs.listTasks({ cluster })).taskArns.length : 0,
    databases: (await rds.describeDBInstances({})).DBInstances.length,
    snapshots: (await rds.describeDBSnapshots({ SnapshotType: 'manual' })).DBSnapshots.length,
  };
}

async function observeSite() {
  const s3 = sandbox.client(S3);
  const bucket = (await s3.listBuckets({})).Buckets.find(({ Name }) => Name.startsWith('staticsite-'));
  return {
    files: bucket && (await s3.listObjectsV2({ Bucket: bucket.Name })).Contents.map(({ Key }) => Key),
    distributions: (await sandbox.client(CloudFront).listDistributions({})).DistributionList.Quantity,
  };
}

async function observeVpn() {
  const { ClientVpnEndpoints } = await sandbox.client(EC2).describeClientVpnEndpoints({});
  return { vpcs: await ownVpcs(), endpoints: ClientVpnEndpoints.map(({ Status }) => Status.Code) };
}

test.for([
  {
    name: 'fargate-service',
    observe: observeService,
    deployed: { vpcs: 1, tasks: 2, databases: 1, snapshots: 0 },
    destroyed: { vpcs: 0, tasks: 0, databases: 0, snapshots: 1 },
  },
  {
    name: 'static-site',
    observe: observeSite,
    deployed: { files: ['index.html'], distributions: 1 },
    destroyed: { distributions: 0 },
  },
  {
    name: 'client-vpn',
    flags: ['--parameters', `Certificate=${certificate('server')}`],
    observe: observeVpn,
    deployed: { vpcs: 1, endpoints: ['available'] },
    destroyed: { vpcs: 0, endpoints: [] },
  },
])('$name deploys from its source, is then unchanged, and is destroyed', { timeout: 300_000 }, async (example) => {
  const { name, flags = [], observe, deployed, destroyed } = example;
  const project = await newProject(sandbox);
  const assembly = join(project.directory, 'cdk.out');
  await project.run(['deploy', '--yes', '--iam-wait', '0s', '-o', assembly, ...flags], {
    cwd: resolve('examples', name),
  });
  expect(await observe()).toEqual(deployed);
  expect(resourceWrites((await project.run(['deploy', '--app', assembly])).calls)).toEqual([]);
  await project.run(['destroy', '--app', assembly, '--yes']);
  expect(await observe()).toEqual(destroyed);
});

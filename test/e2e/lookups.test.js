import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { EC2 } from '@aws-sdk/client-ec2';
import { KMS } from '@aws-sdk/client-kms';
import { Route53 } from '@aws-sdk/client-route-53';
import { SSM } from '@aws-sdk/client-ssm';
import { expect, test } from 'vitest';
import { ACCOUNT } from '../support/aws.js';
import { newProject } from '../support/project.js';
import { useSandbox } from '../support/sandbox.js';

const sandbox = useSandbox();
const library = JSON.stringify(createRequire(import.meta.url).resolve('aws-cdk-lib'));

async function projectWith(body) {
  const project = await newProject(sandbox);
  project.write('cdk.json', JSON.stringify({ app: 'node app.cjs' }));
  project.write(
    'app.cjs',
    `const cdk = require(${library});
     const app = new cdk.App();
     const env = { account: process.env.CDK_DEFAULT_ACCOUNT, region: process.env.CDK_DEFAULT_REGION };
     const stack = new cdk.Stack(app, 'App', { env });
     const output = (id, value) => new cdk.CfnOutput(stack, id, { value });
     ${body}`,
  );
  const contextFile = join(project.directory, 'cdk.context.json');
  return { ...project, context: () => existsSync(contextFile) && JSON.parse(readFileSync(contextFile, 'utf8')) };
}

test('lookups take as many rounds as they need, are saved, and are not made again', async () => {
  const project = await projectWith(`
    const vpcId = cdk.aws_ssm.StringParameter.valueFromLookup(stack, '/network/id');
    if (!vpcId.startsWith('dummy')) output('Cidr', cdk.aws_ec2.Vpc.fromLookup(stack, 'Vpc', { vpcId }).vpcCidrBlock);
    output('Zone', cdk.aws_route53.HostedZone.fromLookup(stack, 'Dns', { domainName: 'shop.example' }).hostedZoneId);
    output('Key', cdk.aws_kms.Key.fromLookup(stack, 'Shared', { aliasName: 'alias/shared' }).keyId);
    output('FirstZone', stack.availabilityZones[0]);`);
  const { Vpc } = await sandbox.client(EC2).createVpc({ CidrBlock: '10.9.0.0/16' });
  await sandbox.client(SSM).putParameter({ Name: '/network/id', Value: Vpc.VpcId, Type: 'String' });
  const { HostedZone } = await sandbox.client(Route53).createHostedZone({ Name: 'shop.example', CallerReference: '1' });
  const { KeyMetadata } = await sandbox.client(KMS).createKey({});
  await sandbox.client(KMS).createAlias({ AliasName: 'alias/shared', TargetKeyId: KeyMetadata.KeyId });
  project.write('cdk.context.json', '{ "mine": 1 }');

  const refused = await project.run(['deploy', '--no-lookups'], { code: 1 });
  expect(refused.stderr).toContain('hosted-zone:');
  expect(project.context()).toEqual({ mine: 1 });

  await project.run(['deploy']);
  expect((await project.state()).settings.outputs).toEqual({
    Cidr: { value: '10.9.0.0/16' },
    Zone: { value: HostedZone.Id.replace('/hostedzone/', '') },
    Key: { value: KeyMetadata.KeyId },
    FirstZone: { value: 'us-east-1a' },
  });
  expect(project.context()).toMatchObject({
    mine: 1,
    [`ssm:account=${ACCOUNT}:parameterName=/network/id:region=us-east-1`]: Vpc.VpcId,
  });

  const again = await project.run(['deploy', '--no-lookups']);
  expect(again.calls.filter(({ service }) => service !== 's3')).toEqual([]);
});

test('a lookup that fails stops the stack that asked, and is not saved', async () => {
  const project = await projectWith(`output('Value', cdk.aws_ssm.StringParameter.valueFromLookup(stack, '/absent'));`);
  const { stderr } = await project.run(['deploy'], { code: 1 });
  expect(stderr).toMatch(/SSM parameter not available.*\/absent/s);
  expect(project.context()).toBe(false);
  expect(await project.state()).toBeUndefined();
});

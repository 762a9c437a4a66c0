import { EC2 } from '@aws-sdk/client-ec2';
import { IAM } from '@aws-sdk/client-iam';
import { Lambda } from '@aws-sdk/client-lambda';
import { SQS } from '@aws-sdk/client-sqs';
import { SSM } from '@aws-sdk/client-ssm';
import { expect, test, vi } from 'vitest';
import { callOf, newScene, operationsOf, parameter, queue, reportOf } from '../engine/scene.js';
import { policy } from '../support/aws.js';
import { cdk } from '../support/project.js';
import { useSandbox } from '../support/sandbox.js';

const sandbox = useSandbox();
const { aws_ec2: ec2, aws_iam: iam, aws_lambda: lambda } = cdk;

async function drift({ project }, args = [], code = 0) {
  const result = await project.run(['drift', '--json', ...args], { code });
  const report = reportOf(result);
  const resources = (report.stacks ?? []).flatMap((stack) => stack.resources);
  const notable = resources.filter(({ status }) => status !== 'in-sync');
  const found = Object.fromEntries(notable.map((each) => [each.logicalId.split('/').at(-1), each]));
  return { ...report, ...result, found, names: Object.keys(found).sort() };
}

async function changeQueue(QueueName, Attributes) {
  const { QueueUrl } = await sandbox.client(SQS).getQueueUrl({ QueueName });
  await sandbox.client(SQS).setQueueAttributes({ QueueUrl, Attributes });
  return QueueUrl;
}

const READS = policy({ Action: 's3:GetObject', Resource: '*' });
const port = (number) => ({ ipProtocol: 'TCP', fromPort: number, toPort: number, cidrIp: '10.0.0.0/8' });

function shop(app) {
  const stack = new cdk.Stack(app, 'App');
  queue(stack, 'Jobs', { queueName: 'jobs', delaySeconds: 5, tags: [{ key: 'team', value: 'shop' }] });
  parameter(new cdk.NestedStack(stack, 'Inner'), 'Flag', 'on', { name: '/Flag' });
  const role = new iam.CfnRole(stack, 'Role', {
    roleName: 'worker',
    assumeRolePolicyDocument: policy({ Action: 'sts:AssumeRole', Principal: { Service: 'lambda.amazonaws.com' } }),
  });
  new iam.CfnPolicy(stack, 'Grant', { policyName: 'grant', roles: [role.ref], policyDocument: READS });
  new lambda.CfnFunction(stack, 'Worker', {
    functionName: 'worker',
    role: role.attrArn,
    runtime: 'nodejs22.x',
    handler: 'index.handler',
    code: { zipFile: 'exports.handler = async () => {};' },
    environment: { variables: { TOKEN: new cdk.CfnParameter(stack, 'Token', { noEcho: true }).valueAsString } },
  });
  const group = new ec2.CfnSecurityGroup(stack, 'Group', {
    groupName: 'web',
    groupDescription: 'web',
    securityGroupIngress: [port(443)],
  });
  new ec2.CfnSecurityGroupIngress(stack, 'Rule', { groupId: group.attrGroupId, description: 'plain', ...port(80) });
  const other = new cdk.Stack(app, 'Other');
  other.addStackDependency(stack);
  new iam.CfnPolicy(other, 'Lent', { policyName: 'lent', roles: ['worker'], policyDocument: READS });
}

test('changes by hand are found and reverted, and what other resources attach is left alone', async () => {
  const scene = await newScene(sandbox);
  const [sqs, roles, functions, network] = [SQS, IAM, Lambda, EC2].map((Client) => sandbox.client(Client));
  scene.project.synthApp(shop);
  await scene.deploy(undefined, { flags: ['--parameters', 'App:Token=hush-hush', '--iam-wait', '0s'] });

  const QueueUrl = await changeQueue('jobs', { DelaySeconds: '9', VisibilityTimeout: '1' });
  await sqs.untagQueue({ QueueUrl, TagKeys: ['team'] });
  await sandbox.client(SSM).deleteParameter({ Name: '/Flag' });
  const wider = { ...READS, Statement: [...READS.Statement, { Effect: 'Allow', Action: '*', Resource: '*' }] };
  for (const PolicyName of ['grant', 'by-hand'])
    await roles.putRolePolicy({ RoleName: 'worker', PolicyName, PolicyDocument: JSON.stringify(wider) });
  const Variables = { TOKEN: 'hush-hush', COPY: 'hush-hush' };
  await functions.updateFunctionConfiguration({ FunctionName: 'worker', Environment: { Variables } });
  const web = async () => (await network.describeSecurityGroups({ GroupNames: ['web'] })).SecurityGroups[0];
  const ssh = { IpProtocol: 'tcp', FromPort: 22, ToPort: 22, IpRanges: [{ CidrIp: '0.0.0.0/0' }] };
  await network.authorizeSecurityGroupIngress({ GroupId: (await web()).GroupId, IpPermissions: [ssh] });

  const stored = await scene.project.state();
  const preview = await drift(scene, ['App', '--revert', '--dry-run'], 1);
  expect(preview.names).toEqual(['Flag', 'Grant', 'Group', 'Jobs', 'Role', 'Worker']);
  expect(preview.found).toMatchObject({
    Flag: { status: 'deleted', resolution: 'recreated' },
    Grant: { differences: [{ path: 'PolicyDocument.Statement.1', actual: { Action: '*' } }] },
    Group: { differences: [{ path: 'SecurityGroupIngress.1', actual: { FromPort: 22 } }] },
    Role: { differences: [{ path: 'Policies', actual: [{ PolicyName: 'by-hand' }] }] },
    Worker: { differences: [{ path: 'Environment.Variables.COPY', actual: '****' }] },
  });
  expect(preview.found.Jobs.differences).toEqual([
    { path: 'Tags.0', deployed: { Key: 'team', Value: 'shop' } },
    { path: 'DelaySeconds', deployed: 5, actual: 9 },
    { path: 'VisibilityTimeout', actual: 1 },
  ]);
  expect(preview.output).not.toContain('hush-hush');
  expect([operationsOf(preview.calls), await scene.project.state()]).toEqual([[], stored]);
  expect((await drift(scene, ['--revert'], 1)).problems).toMatchObject([{ code: 'several-stacks' }]);

  const { stdout, stderr } = await scene.project.run(['drift', 'App', '--revert']);
  expect(stdout).toMatch(/Jobs {2}SQS::Queue {2}changed\n +- Tags.0: .*\n +~ DelaySeconds: 5 -> 9\n/);
  expect(stderr).toContain('Drift resolved in 1 stack: 5 changed, 1 deleted, 1 in sync.');
  expect(await scene.queueAttributes('jobs')).toMatchObject({ DelaySeconds: '5', VisibilityTimeout: '30' });
  expect((await sqs.listQueueTags({ QueueUrl })).Tags).toMatchObject({ team: 'shop' });
  expect((await scene.parameters())['/Flag']).toBe('on');
  expect((await roles.listRolePolicies({ RoleName: 'worker' })).PolicyNames.sort()).toEqual(['grant', 'lent']);
  const { PolicyDocument } = await roles.getRolePolicy({ RoleName: 'worker', PolicyName: 'grant' });
  expect(JSON.parse(decodeURIComponent(PolicyDocument))).toEqual(READS);
  const { Environment } = await functions.getFunctionConfiguration({ FunctionName: 'worker' });
  expect(Environment.Variables).toEqual({ TOKEN: 'hush-hush' });
  expect((await web()).IpPermissions.map(({ FromPort }) => FromPort).sort((a, b) => a - b)).toEqual([80, 443]);
  expect(JSON.stringify(await scene.project.state())).not.toMatch(/hush-hush|attempts|"lease"/);
});

test('accepted drift shows in the plan, and a deploy repairs what needs the app', async () => {
  const scene = await newScene(sandbox);
  await scene.deploy((stack) => {
    queue(stack, 'Jobs', { queueName: 'jobs', delaySeconds: 5 });
    parameter(stack, 'Network', new ec2.CfnVPC(stack, 'Vpc', { cidrBlock: '10.9.0.0/16' }).ref);
  });
  const deleteVpc = async () => sandbox.client(EC2).deleteVpc({ VpcId: (await scene.parameters())['/Network'] });
  async function expectRepaired() {
    const { Vpcs } = await sandbox.client(EC2).describeVpcs({ VpcIds: [(await scene.parameters())['/Network']] });
    expect(Vpcs).toMatchObject([{ CidrBlock: '10.9.0.0/16' }]);
    expect((await scene.queueAttributes('jobs')).DelaySeconds).toBe('5');
  }

  await changeQueue('jobs', { DelaySeconds: '9' });
  const accepted = await drift(scene, ['--accept']);
  expect([accepted.found.Jobs.resolution, operationsOf(accepted.calls)]).toEqual(['accepted', []]);
  await deleteVpc();
  const { stdout, stderr } = await scene.project.run(['drift', '--revert'], { code: 1 });
  expect(stdout).toContain('left to the next deploy: what refers to it needs its new id');
  expect([stdout.includes('Jobs'), stderr]).toEqual([false, expect.stringContaining('run `crowfly deploy`')]);
  expect((await scene.deploy()).changes).toMatchObject({
    Jobs: { changes: [{ path: 'DelaySeconds', before: 9, after: 5 }] },
    Vpc: { action: 'create' },
  });
  await expectRepaired();

  await changeQueue('jobs', { DelaySeconds: '7' });
  await deleteVpc();
  await scene.deploy(undefined, { flags: ['--revert-drift'] });
  await expectRepaired();
});

test('bad input and a failed read change nothing, and an interrupted revert is finished by the next', async () => {
  const scene = await newScene(sandbox);
  await scene.deploy((stack) => {
    const first = queue(stack, 'First', { queueName: 'first' });
    queue(stack, 'Second', { queueName: 'second' }).addResourceDependency(first);
  });
  expect((await drift(scene, ['Ap'], 1)).problems).toMatchObject([{ code: 'no-such-stack' }]);
  expect((await drift(scene, ['--revert', '--accept'], 1)).problems).toMatchObject([{ code: 'usage' }]);

  for (const name of ['first', 'second']) await changeQueue(name, { DelaySeconds: '9' });
  const allow = scene.deny(callOf('GetQueueAttributes'));
  const blind = await drift(scene, ['--revert'], 2);
  expect(blind.found.First).toMatchObject({ status: 'unchecked', reason: expect.stringContaining('AccessDenied') });
  expect([blind.status, operationsOf(blind.calls)]).toEqual(['incomplete', []]);
  allow();

  const write = scene.hold(callOf('SetQueueAttributes'));
  const { child, text, done } = scene.project.start(['drift', '--revert', '--json']);
  await write.arrived;
  expect(await scene.project.state()).toMatchObject({
    lease: { operation: 'drift' },
    resources: [{ attempts: [{ DelaySeconds: 9 }, {}] }, {}],
  });
  child.kill('SIGINT');
  await vi.waitUntil(() => text.output.includes('stopping'), { timeout: 30_000 });
  write.release();
  const stopped = await done;
  expect([stopped.code, reportOf(stopped).problems[0].code]).toEqual([1, 'interrupted']);
  expect((await scene.queueAttributes('second')).DelaySeconds).toBe('9');

  expect((await drift(scene, ['--revert'])).names).toEqual(['Second']);
  expect((await scene.queueAttributes('second')).DelaySeconds).toBe('0');
  expect(JSON.stringify(await scene.project.state())).not.toMatch(/attempts|"lease"/);
});

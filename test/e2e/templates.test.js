import { CloudFormation } from '@aws-sdk/client-cloudformation';
import { EC2 } from '@aws-sdk/client-ec2';
import { SSM } from '@aws-sdk/client-ssm';
import { expect, test } from 'vitest';
import { createdStack } from '../support/cloudformation.js';
import { cdk, newProject, resourceWrites } from '../support/project.js';
import { useSandbox } from '../support/sandbox.js';

const sandbox = useSandbox();
const { Fn } = cdk;
const { StringParameter } = cdk.aws_ssm;

const parameter = (scope, name, value) => new cdk.aws_ssm.CfnParameter(scope, name, { name, type: 'String', value });
const put = (Name, Value) => sandbox.client(SSM).putParameter({ Name, Value, Type: 'String', Overwrite: true });
const stackOutput = (StackName, OutputName, Region) =>
  cdk.Token.asString({ 'Fn::GetStackOutput': { StackName, OutputName, Region } });

async function parameters(region) {
  const { Parameters } = await sandbox.client(SSM, region).getParametersByPath({ Path: '/', Recursive: true });
  return Object.fromEntries(Parameters.map(({ Name, Value }) => [Name, Value]));
}

test('conditions, zones, typed parameters and SSM values follow the account', async () => {
  const project = await newProject(sandbox);
  const { VpcId } = (await sandbox.client(EC2).createVpc({ CidrBlock: '10.1.0.0/16' })).Vpc;
  await put('outside', 'one');
  project.synth((stack) => {
    const typed = StringParameter.valueForStringParameter(stack, 'outside');
    const isOne = new cdk.CfnCondition(stack, 'IsOne', { expression: Fn.conditionEquals(typed, 'one') });
    parameter(stack, 'optional', 'here').cfnOptions.condition = isOne;
    parameter(stack, 'chosen', Fn.conditionIf('IsOne', Fn.ref('optional'), 'otherwise').toString());
    parameter(stack, 'read', `${typed} {{resolve:ssm:outside}} {{resolve:ssm:outside:1}}`);
    parameter(stack, 'zone', Fn.select(1, Fn.getAzs()));
    parameter(stack, 'vpc', new cdk.CfnParameter(stack, 'Network', { type: 'AWS::EC2::VPC::Id' }).valueAsString);
  });

  const absent = await project.deploy(undefined, { flags: ['--parameters', 'Network=vpc-0123'], code: 1 });
  expect(absent.stderr).toMatch(/Network must name an existing AWS::EC2::VPC::Id/);
  await project.deploy(undefined, { flags: ['--parameters', `Network=${VpcId}`] });
  const fixed = { zone: 'us-east-1b', vpc: VpcId };
  const first = { outside: 'one', optional: 'here', chosen: 'optional', read: 'one one one' };
  expect(await parameters()).toEqual({ ...fixed, ...first });

  await put('outside', 'two');
  await project.deploy();
  expect(await parameters()).toEqual({ ...fixed, outside: 'two', chosen: 'otherwise', read: 'two two one' });
});

test('values flow between the stacks of a run, and later from their state', async () => {
  const project = await newProject(sandbox);
  const synth = (version, exportName = 'shared') =>
    project.synthApp((app) => {
      const producer = new cdk.Stack(app, 'Producer');
      const { attrValue, ref } = parameter(producer, 'source', version);
      new cdk.CfnOutput(producer, 'Value', { value: attrValue });
      new cdk.CfnOutput(producer, 'Name', { value: ref, exportName });
      const near = new cdk.Stack(app, 'Near');
      const typed = StringParameter.valueForStringParameter(near, 'source');
      parameter(near, 'near', `${typed} {{resolve:ssm:source}} ${Fn.importValue('shared')}`);
      parameter(near, 'chained', '{{resolve:ssm:near}}');
      const far = new cdk.Stack(app, 'Far', { env: { region: 'eu-west-1' } });
      parameter(far, 'far', stackOutput('Producer', 'Value', 'us-east-1'));
      for (const consumer of [near, far]) consumer.addStackDependency(producer);
    });
  const expectEverywhere = async (version) => {
    const read = `${version} ${version} source`;
    expect(await parameters()).toEqual({ source: version, near: read, chained: read });
    expect(await parameters('eu-west-1')).toEqual({ far: version });
  };

  for (const version of ['v1', 'v2']) {
    synth(version);
    await project.deploy();
    await expectEverywhere(version);
  }
  const app = synth('v3');
  await project.run(['deploy', 'Producer', '--app', app]);
  await project.run(['deploy', 'Near', 'Far', '-e', '--app', app]);
  await expectEverywhere('v3');

  // State still has the export, but this very run would take it away.
  synth('v4', 'renamed');
  const stale = await project.deploy(undefined, { code: 1 });
  expect(stale.stderr).toMatch(/Producer no longer exports shared.*at Near\/near/s);
  expect(resourceWrites(stale.calls)).toEqual([]);
});

test("a first deploy reads the exports and outputs of CloudFormation's stacks", async () => {
  const project = await newProject(sandbox);
  const TemplateBody = JSON.stringify({
    Resources: { Topic: { Type: 'AWS::SNS::Topic' } },
    Outputs: { Exported: { Value: 'exported', Export: { Name: 'legacy' } }, Plain: { Value: 'plain' } },
  });
  await createdStack(sandbox.client(CloudFormation), { StackName: 'Legacy', TemplateBody });
  await project.deploy((stack) =>
    parameter(stack, 'both', `${Fn.importValue('legacy')} ${stackOutput('Legacy', 'Plain')}`),
  );
  expect(await parameters()).toEqual({ both: 'exported plain' });
});

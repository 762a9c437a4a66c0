import { EC2 } from '@aws-sdk/client-ec2';
import { expect, test } from 'vitest';
import { callOf, newScene } from '../engine/scene.js';
import { cdk } from '../support/project.js';
import { answer, dropConnection, refuse, useSandbox } from '../support/sandbox.js';

const sandbox = useSandbox();
const CIDR = '10.77.0.0/16';

test('a VPC that AWS lists late is made once, and a create with a token is sent again without that wait', async () => {
  const scene = await newScene(sandbox);
  const ec2 = sandbox.client(EC2);
  const vpcs = async () => (await ec2.describeVpcs({})).Vpcs.filter(({ CidrBlock }) => CidrBlock === CIDR);
  const once = (matches, stage) => {
    const remove = scene.on(matches, (call, forward) => (remove(), stage(call, forward)));
  };
  let hidden = 0;
  scene.on(callOf('DescribeVpcs', 'crowfly:owner'), (call, forward) =>
    hidden-- > 0 ? answer(call, { Vpcs: [] }) : forward(),
  );
  const app = (ids) => (stack) => {
    const [vpc] = ids.map((id) => new cdk.aws_ec2.CfnVPC(stack, id, { cidrBlock: CIDR }));
    new cdk.aws_ec2.CfnRouteTable(stack, 'Routes', { vpcId: vpc.ref });
  };

  hidden = 2;
  once(callOf('CreateVpc'), (_, forward) => forward().then(dropConnection));
  once(callOf('CreateRouteTable'), (call) => refuse(call, { status: 500, code: 'InternalError' }));
  const { calls } = await scene.deploy(app(['First']));
  expect(await vpcs()).toHaveLength(1);
  const onRoutes = calls.map(({ operation }) => operation).filter((name) => name.includes('RouteTable'));
  expect(onRoutes.slice(0, 3)).toEqual(['CreateRouteTable', 'DescribeRouteTables', 'CreateRouteTable']);

  scene.project.synth(app(['First', 'Second']));
  await scene.killed('deploy', 'after', callOf('CreateVpc'));
  hidden = 2;
  const { events } = await scene.deploy();
  expect(await vpcs()).toHaveLength(2);
  expect(events.filter(({ message }) => message?.startsWith('App/Second: waiting for AWS'))).toHaveLength(1);
});

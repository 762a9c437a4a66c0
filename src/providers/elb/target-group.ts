import {
  CreateTargetGroupCommand,
  type CreateTargetGroupInput,
  DeleteTargetGroupCommand,
  DeregisterTargetsCommand,
  DescribeTargetGroupAttributesCommand,
  DescribeTargetGroupsCommand,
  type DescribeTargetGroupsInput,
  DescribeTargetHealthCommand,
  type TargetGroup as LiveGroup,
  ModifyTargetGroupAttributesCommand,
  ModifyTargetGroupCommand,
  type ModifyTargetGroupInput,
  RegisterTargetsCommand,
} from '@aws-sdk/client-elastic-load-balancing-v2';
import { tolerating } from '../../aws/aws-error.ts';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { elb } from '../../aws/services/elb.ts';
import { allFinished } from '../../core/collections.ts';
import type { TargetGroup, TargetGroupAttribute } from '../../schema/generated/aws-elasticloadbalancingv2.ts';
import { changed, defineProvider } from '../define.ts';
import { compareLists, facetsOf } from '../parts/facets.ts';
import { loosely, pick } from '../parts/shapes.ts';
import { HEALTH_CHECK, healthCheckDefaults, targetGroupDefaults } from './defaults.ts';
import { NAMES, resourcePart } from './names.ts';
import { settingsFacet } from './settings.ts';
import { elbTags, readTags, tagsAtCreation } from './tags.ts';

const AT_CREATION = [
  'TargetType',
  'Protocol',
  'ProtocolVersion',
  'Port',
  'VpcId',
  'IpAddressType',
  'TargetControlPort',
  ...HEALTH_CHECK,
] as const;

const facets = facetsOf<TargetGroup>();

const groups = (aws: Aws, which: DescribeTargetGroupsInput) =>
  aws.all(
    elb,
    (Marker) => new DescribeTargetGroupsCommand({ ...which, Marker }),
    (page) => [page.TargetGroups, page.NextMarker],
  );

function identify(live: LiveGroup | undefined) {
  const id = present(live?.TargetGroupArn, "the target group's ARN");
  const attributes = {
    TargetGroupArn: id,
    TargetGroupName: live?.TargetGroupName,
    TargetGroupFullName: resourcePart(id),
    LoadBalancerArns: live?.LoadBalancerArns ?? [],
  };
  return { id, ref: id, attributes };
}

const healthCheck = facets.together(HEALTH_CHECK, async (change) => {
  const { aws, id, properties } = change;
  // The other defaults go by the protocol.
  const edited = HEALTH_CHECK.filter((name) => changed(change, name, 'HealthCheckProtocol'));
  const input = loosely<ModifyTargetGroupInput>({
    TargetGroupArn: id,
    ...pick(healthCheckDefaults(properties), edited),
    ...pick(properties, HEALTH_CHECK),
  });
  await aws.send(elb, new ModifyTargetGroupCommand(input));
});

/** Targets that others register, as ECS and Auto Scaling do, are left alone. */
const targets = facets.together(['Targets'], async ({ aws, id, previous, properties }) => {
  const { put, removed } = compareLists(
    previous.Targets ?? [],
    properties.Targets ?? [],
    ({ Id, Port = properties.Port }) => `${Id} ${Port}`,
  );
  // One by one, because a target that has ceased to exist fails the whole call.
  const deregister = () =>
    allFinished(
      removed.map((target) =>
        tolerating(
          aws.send(elb, new DeregisterTargetsCommand({ TargetGroupArn: id, Targets: [target] })),
          'InvalidTargetException',
        ),
      ),
    );
  const holdsOne = properties.TargetType === 'lambda' || properties.TargetType === 'alb';
  if (holdsOne) await deregister();
  if (put.length > 0) await aws.send(elb, new RegisterTargetsCommand({ TargetGroupArn: id, Targets: put }));
  if (!holdsOne) await deregister();
});

async function readTargets(aws: Aws, TargetGroupArn: string) {
  const answer = await aws.sendIfExists(elb, new DescribeTargetHealthCommand({ TargetGroupArn }));
  return (answer?.TargetHealthDescriptions ?? []).flatMap(({ Target, TargetHealth }) =>
    Target?.Id === undefined || TargetHealth?.State === 'draining' ? [] : { ...Target, Id: Target.Id },
  );
}

export const targetGroup = defineProvider<TargetGroup, TargetGroupAttribute>({
  type: 'AWS::ElasticLoadBalancingV2::TargetGroup',
  identity: { by: 'name', property: 'Name', generated: NAMES },
  ref: 'accepted',
  attributes: {
    TargetGroupArn: { from: 'accepted' },
    TargetGroupName: { from: 'accepted' },
    TargetGroupFullName: { from: 'accepted' },
    LoadBalancerArns: { from: 'ready' },
  },
  // An instance must be running before it is registered.
  needsReady: true,
  replacedBy: ['TargetControlPort'],
  defaults: { TargetType: 'instance', IpAddressType: 'ipv4', ProtocolVersion: 'HTTP1' },
  reading: { padded: ['TargetGroupAttributes'] },
  createdWith: ['Name', ...AT_CREATION, 'Tags'],
  facets: [
    healthCheck,
    settingsFacet('TargetGroupAttributes', {
      defaults: targetGroupDefaults,
      send: (Attributes, { aws, id }) =>
        aws.send(elb, new ModifyTargetGroupAttributesCommand({ TargetGroupArn: id, Attributes })),
    }),
    targets,
    elbTags(),
  ],

  async create({ aws, name, properties }) {
    const input = loosely<CreateTargetGroupInput>({
      ...pick(properties, AT_CREATION),
      Name: name,
      Tags: tagsAtCreation(properties),
    });
    return identify((await aws.send(elb, new CreateTargetGroupCommand(input))).TargetGroups?.[0]);
  },

  async read({ aws, id }) {
    const [live] = await groups(aws, { TargetGroupArns: [id] });
    if (!live) return undefined;
    const [settings, Targets, Tags] = await Promise.all([
      aws.sendIfExists(elb, new DescribeTargetGroupAttributesCommand({ TargetGroupArn: id })),
      readTargets(aws, id),
      readTags(aws, id),
    ]);
    const Name = live.TargetGroupName;
    return {
      ...identify(live),
      properties: { ...pick(live, AT_CREATION), Name, TargetGroupAttributes: settings?.Attributes, Targets, Tags },
    };
  },

  find: async ({ aws, name }) => (await groups(aws, { Names: [name] })).map(identify)[0],
  list: async ({ aws }) => (await groups(aws, {})).map((live) => identify(live).id),

  async delete({ aws, id }) {
    await aws.sendIfExists(elb, new DeleteTargetGroupCommand({ TargetGroupArn: id }));
  },
});

import {
  CreateAutoScalingGroupCommand,
  type CreateAutoScalingGroupType,
  CreateAutoScalingGroupType$,
} from '@aws-sdk/client-auto-scaling';
import { autoScaling } from '../../../aws/services/auto-scaling.ts';
import { MINUTE } from '../../../core/clock.ts';
import type { AutoScalingGroup, AutoScalingGroupAttribute } from '../../../schema/generated/aws-autoscaling.ts';
import { defineProvider } from '../../define.ts';
import { toApi } from '../../parts/casing.ts';
import { pick, textIfGiven, unlessEmpty } from '../../parts/shapes.ts';
import { describeGroups, isGoing, type LiveGroup, NAMES } from '../groups.ts';
import { hooksOf } from '../hooks.ts';
import { attachmentFacets, notificationsOf } from './attachments.ts';
import { LAUNCH_TAKES, untilInService } from './capacity.ts';
import { deleteGroup } from './removal.ts';
import { refreshFacet, SETTINGS, settingsFacet, settingsInput } from './settings.ts';
import { UPDATE_POLICIES } from './update-policy.ts';

const ATTACHED_AT_CREATION = [
  'Tags',
  'LifecycleHookSpecificationList',
  'LoadBalancerNames',
  'TargetGroupARNs',
] as const;

const identify = (name: string) => ({ id: name, ref: name, attributes: {} });

function propertiesOf(live: LiveGroup): Partial<AutoScalingGroup> {
  const alike = SETTINGS.filter((name) => name !== 'Cooldown');
  const Metrics = unlessEmpty(live.EnabledMetrics?.flatMap(({ Metric }) => Metric ?? []));
  return {
    ...pick(live, ['AutoScalingGroupName', 'LoadBalancerNames', 'TargetGroupARNs', ...alike]),
    MinSize: textIfGiven(live.MinSize),
    MaxSize: textIfGiven(live.MaxSize),
    DesiredCapacity: textIfGiven(live.DesiredCapacity),
    Cooldown: textIfGiven(live.DefaultCooldown),
    VPCZoneIdentifier: live.VPCZoneIdentifier ? live.VPCZoneIdentifier.split(',') : undefined,
    MetricsCollection: Metrics && [{ Granularity: live.EnabledMetrics?.[0]?.Granularity, Metrics }],
    Tags: live.Tags?.filter(({ Key }) => !Key?.startsWith('aws:')).map((tag) =>
      pick(tag, ['Key', 'Value', 'PropagateAtLaunch']),
    ),
  } as Partial<AutoScalingGroup>;
}

export const group = defineProvider<AutoScalingGroup, AutoScalingGroupAttribute>({
  type: 'AWS::AutoScaling::AutoScalingGroup',
  identity: { by: 'name', property: 'AutoScalingGroupName', generated: NAMES },
  ref: 'accepted',
  attributes: { AutoScalingGroupARN: { from: 'ready' } },
  runsCode: 'at-once',
  readyAfter: LAUNCH_TAKES,
  // A refresh goes batch by batch, and a termination hook may hold an instance for two hours.
  timeout: 180 * MINUTE,
  warnAfter: 15 * MINUTE,
  updatePolicies: UPDATE_POLICIES,
  viaCloudControl: [
    'AvailabilityZoneIds',
    'AvailabilityZoneImpairmentPolicy',
    'CapacityReservationSpecification',
    'Context',
    'InstanceId',
    'InstanceLifecyclePolicy',
    'NotificationConfiguration',
    'SkipZonalShiftValidation',
    'TrafficSources',
  ],
  reading: { marks: ['AmazonECSManaged'], ordered: ['TerminationPolicies'] },
  createdWith: ['AutoScalingGroupName', ...SETTINGS, ...ATTACHED_AT_CREATION],
  // Whatever new instances are to have comes before the changes that launch them.
  facets: [...attachmentFacets, settingsFacet, refreshFacet],

  async create({ aws, name, properties }) {
    const input = toApi<CreateAutoScalingGroupType>(CreateAutoScalingGroupType$, {
      ...settingsInput(pick(properties, SETTINGS)),
      ...pick(properties, ATTACHED_AT_CREATION),
      AutoScalingGroupName: name,
    });
    await aws.send(autoScaling, new CreateAutoScalingGroupCommand(input));
    return identify(name);
  },

  settle: async (resource) => pick(await untilInService(resource), ['AutoScalingGroupARN']),

  async read({ aws, id }) {
    const [live] = await describeGroups(aws, [id]);
    if (!live || isGoing(live)) return undefined;
    return {
      ...identify(id),
      attributes: pick(live, ['AutoScalingGroupARN']),
      properties: {
        ...propertiesOf(live),
        LifecycleHookSpecificationList: unlessEmpty(await hooksOf(aws, id)),
        NotificationConfigurations: unlessEmpty(await notificationsOf(aws, id)),
      },
    };
  },

  find: async ({ aws, name }) => ((await describeGroups(aws, [name])).length > 0 ? identify(name) : undefined),
  list: async ({ aws }) =>
    (await describeGroups(aws)).flatMap((live) => (isGoing(live) ? [] : (live.AutoScalingGroupName ?? []))),
  delete: deleteGroup,
});

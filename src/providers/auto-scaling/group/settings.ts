// What UpdateAutoScalingGroup sets. It keeps whatever it is not given.
import {
  UpdateAutoScalingGroupCommand,
  type UpdateAutoScalingGroupType,
  UpdateAutoScalingGroupType$,
} from '@aws-sdk/client-auto-scaling';
import { autoScaling } from '../../../aws/services/auto-scaling.ts';
import type { AutoScalingGroup } from '../../../schema/generated/aws-autoscaling.ts';
import { changed, type Facet } from '../../define.ts';
import { toApi } from '../../parts/casing.ts';
import { facetsOf, KEEP } from '../../parts/facets.ts';
import { keysOf, pick, unlessEmpty } from '../../parts/shapes.ts';
import type { Change } from '../../provider.ts';
import { wholeNumber } from '../numbers.ts';
import { endRefresh, OF_INSTANCES, refreshInstances } from './refresh.ts';
import { refreshAskedFor, restoresSizes } from './update-policy.ts';

const SIZES = ['MinSize', 'MaxSize', 'DesiredCapacity'] as const;

/** The end of the ARN of the role that AWS uses when none is named. */
const DEFAULT_ROLE = 'role/aws-service-role/autoscaling.amazonaws.com/AWSServiceRoleForAutoScaling';

const RESETS = {
  MinSize: KEEP,
  MaxSize: KEEP,
  DesiredCapacity: KEEP,
  // Setting one of these three clears the others.
  LaunchConfigurationName: KEEP,
  LaunchTemplate: KEEP,
  MixedInstancesPolicy: KEEP,
  // Subnets decide the zones, and no value clears either.
  AvailabilityZones: KEEP,
  VPCZoneIdentifier: KEEP,
  AvailabilityZoneDistribution: { CapacityDistributionStrategy: 'balanced-best-effort' },
  CapacityRebalance: false,
  Cooldown: '300',
  DefaultInstanceWarmup: -1,
  DeletionProtection: 'none',
  DesiredCapacityType: 'units',
  HealthCheckGracePeriod: 0,
  HealthCheckType: 'EC2',
  InstanceMaintenancePolicy: { MinHealthyPercentage: -1, MaxHealthyPercentage: -1 },
  MaxInstanceLifetime: 0,
  NewInstancesProtectedFromScaleIn: false,
  PlacementGroup: '',
  ServiceLinkedRoleARN: DEFAULT_ROLE,
  TerminationPolicies: ['Default'] as string[],
} as const;

export const SETTINGS = keysOf(RESETS);
type Settings = Partial<Pick<AutoScalingGroup, (typeof SETTINGS)[number]>>;

export function settingsInput({ MinSize, MaxSize, DesiredCapacity, Cooldown, VPCZoneIdentifier, ...alike }: Settings) {
  return {
    ...alike,
    MinSize: wholeNumber('MinSize', MinSize),
    MaxSize: wholeNumber('MaxSize', MaxSize),
    DesiredCapacity: wholeNumber('DesiredCapacity', DesiredCapacity),
    DefaultCooldown: wholeNumber('Cooldown', Cooldown),
    VPCZoneIdentifier: unlessEmpty(VPCZoneIdentifier)?.join(','),
  };
}

/** The members of a mixed instances policy are merged too. */
function mixedPolicyOver({ previous, properties }: Change<AutoScalingGroup>): Settings['MixedInstancesPolicy'] {
  const [was, policy] = [previous.MixedInstancesPolicy, properties.MixedInstancesPolicy];
  if (!was || !policy) return policy;
  const { Overrides = [] } = policy.LaunchTemplate;
  const { SpotAllocationStrategy = 'lowest-price' } = policy.InstancesDistribution ?? {};
  const defaults = {
    OnDemandAllocationStrategy: Overrides.some((type) => type.InstanceRequirements) ? 'lowest-price' : 'prioritized',
    OnDemandBaseCapacity: 0,
    OnDemandPercentageAboveBaseCapacity: 100,
    SpotAllocationStrategy,
    SpotInstancePools: SpotAllocationStrategy === 'lowest-price' ? 2 : undefined,
    SpotMaxPrice: '',
    DistributionSegments: [],
  };
  const resets = pick(defaults, keysOf(was.InstancesDistribution ?? {}));
  return {
    LaunchTemplate: { ...policy.LaunchTemplate, Overrides },
    InstancesDistribution: { ...resets, ...policy.InstancesDistribution },
  };
}

function updateCommand(patch: Settings, change: Change<AutoScalingGroup>) {
  const { id, properties, environment, site } = change;
  const settings = { ...(restoresSizes(site) ? pick(properties, SIZES) : {}), ...patch };
  if (patch.MixedInstancesPolicy) settings.MixedInstancesPolicy = mixedPolicyOver(change);
  // AWS checks that zones and subnets agree.
  if (patch.VPCZoneIdentifier) settings.AvailabilityZones = properties.AvailabilityZones;
  if (patch.ServiceLinkedRoleARN === DEFAULT_ROLE)
    settings.ServiceLinkedRoleARN = `arn:${environment.partition}:iam::${environment.account}:${DEFAULT_ROLE}`;
  const input = { ...settingsInput(settings), AutoScalingGroupName: id };
  return new UpdateAutoScalingGroupCommand(toApi<UpdateAutoScalingGroupType>(UpdateAutoScalingGroupType$, input));
}

const refreshFor = (change: Change<AutoScalingGroup>) =>
  changed(change, ...OF_INSTANCES) ? refreshAskedFor(change.site) : undefined;

export const settingsFacet = facetsOf<AutoScalingGroup>().merged(RESETS, async (patch, change) => {
  const update = updateCommand(patch, change);
  if (refreshFor(change)) await endRefresh(change);
  await change.aws.send(autoScaling, update);
  return { ready: SIZES.every((size) => update.input[size] === undefined) };
});

export const refreshFacet: Facet<AutoScalingGroup> = {
  properties: OF_INSTANCES,
  async apply(change) {
    const refresh = refreshFor(change);
    if (refresh) await refreshInstances(change, refresh);
    return { ready: true };
  },
};

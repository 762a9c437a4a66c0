// An instance in the template's shape and in EC2's.
import {
  DescribeInstanceCreditSpecificationsCommand,
  type Instance as LiveInstance,
  type RunInstancesCommandInput,
  type TagSpecification,
} from '@aws-sdk/client-ec2';
import { ec2 } from '../../../../aws/services/ec2.ts';
import type { Instance } from '../../../../schema/generated/aws-ec2.ts';
import { loosely, pick, unlessEmpty } from '../../../parts/shapes.ts';
import { tagList, usersTags } from '../../../parts/tags.ts';
import type { Creation } from '../../../provider.ts';
import { tagSpecifications } from '../../kind.ts';
import { METADATA } from './inherited.ts';
import { profileName, profileSpecification } from './profile.ts';
import { burstableFamily, isProtected } from './settings.ts';
import { attributeOf, type Target } from './states.ts';

/** Those that EC2 both takes and shows under the same name. */
const ALIKE = [
  'ImageId',
  'InstanceType',
  'KeyName',
  'SubnetId',
  'PrivateIpAddress',
  'EbsOptimized',
  'CpuOptions',
  'EnclaveOptions',
  'HibernationOptions',
] as const;
const SENT_AS_WRITTEN = [
  ...ALIKE,
  'UserData',
  'SecurityGroupIds',
  'SecurityGroups',
  'LaunchTemplate',
  'MetadataOptions',
  'DisableApiTermination',
  'InstanceInitiatedShutdownBehavior',
  'Ipv6AddressCount',
  'Ipv6Addresses',
  'LicenseSpecifications',
] as const;
export const LAUNCHED_WITH = [
  ...SENT_AS_WRITTEN,
  'AvailabilityZone',
  'PlacementGroupName',
  'IamInstanceProfile',
  'Monitoring',
  'CreditSpecification',
  'BlockDeviceMappings',
  'NetworkInterfaces',
  'Tags',
] as const;

function volumeTags({ PropagateTagsToVolumeOnCreation, Tags }: Instance): TagSpecification[] {
  const list = tagList(Tags);
  return PropagateTagsToVolumeOnCreation && list.length > 0 ? [{ ResourceType: 'volume', Tags: list }] : [];
}

export function launchRequest(creation: Creation<Instance>): RunInstancesCommandInput {
  const { properties, token } = creation;
  const { IamInstanceProfile, Monitoring, PlacementGroupName, CreditSpecification } = properties;
  const CpuCredits = CreditSpecification?.CPUCredits;
  return loosely<RunInstancesCommandInput>({
    ...pick(properties, SENT_AS_WRITTEN),
    MinCount: 1,
    MaxCount: 1,
    ClientToken: token,
    Placement: unlessEmpty({
      ...pick(properties, ['AvailabilityZone']),
      ...(PlacementGroupName && { GroupName: PlacementGroupName }),
    }),
    IamInstanceProfile: IamInstanceProfile === undefined ? undefined : profileSpecification(IamInstanceProfile),
    Monitoring: Monitoring === undefined ? undefined : { Enabled: Monitoring },
    CreditSpecification: CpuCredits === undefined ? undefined : { CpuCredits },
    BlockDeviceMappings: properties.BlockDeviceMappings?.map(({ NoDevice, ...device }) => ({
      ...device,
      NoDevice: NoDevice === undefined || NoDevice === false ? undefined : '',
    })),
    NetworkInterfaces: properties.NetworkInterfaces?.map(({ GroupSet, DeviceIndex, ...others }) => ({
      ...others,
      Groups: GroupSet,
      DeviceIndex: Number(DeviceIndex),
    })),
    TagSpecifications: [...tagSpecifications('instance', creation), ...volumeTags(properties)],
  });
}

async function creditsOf({ aws, id }: Target, live: LiveInstance) {
  if (!burstableFamily(live)) return undefined;
  const reply = await aws.send(ec2, new DescribeInstanceCreditSpecificationsCommand({ InstanceIds: [id] }));
  return { CPUCredits: reply.InstanceCreditSpecifications?.[0]?.CpuCredits };
}

/** Devices and interfaces are left out: EC2 shows what became of them, not what was asked for. */
export async function propertiesOf(target: Target, live: LiveInstance): Promise<Partial<Instance>> {
  const [DisableApiTermination, { UserData }, { InstanceInitiatedShutdownBehavior }, CreditSpecification] =
    await Promise.all([
      isProtected(target),
      attributeOf(target, 'userData'),
      attributeOf(target, 'instanceInitiatedShutdownBehavior'),
      creditsOf(target, live),
    ]);
  const groups = live.SecurityGroups ?? [];
  return {
    ...pick(live, [...ALIKE, 'SourceDestCheck']),
    AvailabilityZone: live.Placement?.AvailabilityZone,
    PlacementGroupName: live.Placement?.GroupName || undefined,
    SecurityGroupIds: groups.flatMap(({ GroupId }) => GroupId ?? []),
    SecurityGroups: groups.flatMap(({ GroupName }) => GroupName ?? []),
    IamInstanceProfile: profileName(live.IamInstanceProfile),
    Monitoring: live.Monitoring?.State === 'enabled' || live.Monitoring?.State === 'pending',
    MetadataOptions: live.MetadataOptions && pick(live.MetadataOptions, METADATA),
    UserData: UserData?.Value || undefined,
    InstanceInitiatedShutdownBehavior: InstanceInitiatedShutdownBehavior?.Value,
    DisableApiTermination,
    CreditSpecification,
    Tags: usersTags(live.Tags),
  };
}

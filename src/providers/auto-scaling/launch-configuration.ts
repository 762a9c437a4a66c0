import {
  CreateLaunchConfigurationCommand,
  type CreateLaunchConfigurationType,
  DeleteLaunchConfigurationCommand,
  DescribeLaunchConfigurationsCommand,
} from '@aws-sdk/client-auto-scaling';
import type { Aws } from '../../aws/aws.ts';
import { autoScaling } from '../../aws/services/auto-scaling.ts';
import type { LaunchConfiguration, LaunchConfigurationAttribute } from '../../schema/generated/aws-autoscaling.ts';
import { defineProvider } from '../define.ts';
import { loosely, pick } from '../parts/shapes.ts';
import { NAMES, unlessGone } from './groups.ts';

const SPELT_ALIKE = [
  'LaunchConfigurationName',
  'AssociatePublicIpAddress',
  'BlockDeviceMappings',
  'ClassicLinkVPCId',
  'ClassicLinkVPCSecurityGroups',
  'EbsOptimized',
  'IamInstanceProfile',
  'ImageId',
  'InstanceType',
  'KernelId',
  'KeyName',
  'MetadataOptions',
  'PlacementTenancy',
  'SecurityGroups',
  'SpotPrice',
  'UserData',
] as const;

const identify = (name: string) => ({ id: name, ref: name, attributes: {} });

const describe = (aws: Aws, LaunchConfigurationNames?: string[]) =>
  aws.all(
    autoScaling,
    (NextToken) => new DescribeLaunchConfigurationsCommand({ LaunchConfigurationNames, NextToken }),
    (page) => [page.LaunchConfigurations, page.NextToken],
  );

async function observe(aws: Aws, name: string) {
  const [live] = await describe(aws, [name]);
  if (!live) return undefined;
  const properties = {
    ...pick(live, SPELT_ALIKE),
    RamDiskId: live.RamdiskId,
    InstanceMonitoring: live.InstanceMonitoring?.Enabled,
  };
  // AWS shows what was never set as empty text.
  const set = Object.entries(properties).filter(([, value]) => value !== '');
  return { ...identify(name), properties: Object.fromEntries(set) as Partial<LaunchConfiguration> };
}

export const launchConfiguration = defineProvider<LaunchConfiguration, LaunchConfigurationAttribute>({
  type: 'AWS::AutoScaling::LaunchConfiguration',
  identity: { by: 'name', property: 'LaunchConfigurationName', generated: NAMES },
  ref: 'accepted',
  attributes: {},
  createdWith: [...SPELT_ALIKE, 'InstanceId', 'InstanceMonitoring', 'RamDiskId'],
  facets: [],

  async create({ aws, name, properties: { RamDiskId, InstanceMonitoring: Enabled, ...alike } }) {
    const input = loosely<CreateLaunchConfigurationType>({
      ...alike,
      LaunchConfigurationName: name,
      RamdiskId: RamDiskId,
      InstanceMonitoring: Enabled === undefined ? undefined : { Enabled },
    });
    await aws.send(autoScaling, new CreateLaunchConfigurationCommand(input));
    return identify(name);
  },

  read: ({ aws, id }) => observe(aws, id),
  find: ({ aws, name }) => observe(aws, name),
  list: async ({ aws }) =>
    (await describe(aws)).flatMap(({ LaunchConfigurationName }) => LaunchConfigurationName ?? []),

  async delete({ aws, id }) {
    await unlessGone(aws.send(autoScaling, new DeleteLaunchConfigurationCommand({ LaunchConfigurationName: id })));
  },
});

// moto overwrites a launch configuration, deletes one that is in use, forgets its tenancy and turns monitoring off.
import type {
  CreateLaunchConfigurationType,
  LaunchConfigurationNamesType,
  LaunchConfigurationNameType,
  LaunchConfigurationsType,
} from '@aws-sdk/client-auto-scaling';
import { type GapCall, ServiceError } from '../gap.ts';
import { type Groups, invalid } from './store.ts';

export function launchConfigurationFixes(groups: Groups) {
  const tenancies = new Map<string, string | undefined>();
  return {
    async CreateLaunchConfiguration({ input, region, forward }: GapCall<CreateLaunchConfigurationType>) {
      const key = `${region}/${input.LaunchConfigurationName}`;
      if (tenancies.has(key))
        throw new ServiceError({ code: 'AlreadyExists', message: 'Launch Configuration by this name already exists' });
      const output = await forward({ InstanceMonitoring: { Enabled: true }, ...input });
      tenancies.set(key, input.PlacementTenancy);
      return output;
    },
    async DescribeLaunchConfigurations(call: GapCall<LaunchConfigurationNamesType, LaunchConfigurationsType>) {
      const output = await call.forward();
      for (const found of output.LaunchConfigurations ?? [])
        found.PlacementTenancy = tenancies.get(`${call.region}/${found.LaunchConfigurationName}`);
      return output;
    },
    DeleteLaunchConfiguration({ input, region, forward }: GapCall<LaunchConfigurationNameType>) {
      const name = input.LaunchConfigurationName;
      const user = [...groups.in(region).values()].find(({ settings }) => settings.LaunchConfigurationName === name);
      if (user) {
        const message = `Cannot delete launch configuration ${name} because it is attached to AutoScalingGroup ${user.name}`;
        throw new ServiceError({ code: 'ResourceInUse', message });
      }
      if (!tenancies.delete(`${region}/${name}`)) throw invalid(`Launch configuration name not found - ${name}`);
      return forward();
    },
  };
}

import { AutoScaling } from '@aws-sdk/client-auto-scaling';
import { EC2 } from '@aws-sdk/client-ec2';
import { uniqueName } from './aws.js';
import { givenNetwork } from './ec2.js';

/** One of moto's images. */
export const IMAGE = 'ami-12c6146b';

export const liveGroup = async (sandbox, name) =>
  (await sandbox.client(AutoScaling).describeAutoScalingGroups({ AutoScalingGroupNames: [name] })).AutoScalingGroups[0];

/** A network, two launch configurations, and a launch template with two versions. */
export async function givenLaunchables(sandbox) {
  const ec2 = sandbox.client(EC2);
  const data = (InstanceType) => ({ ImageId: IMAGE, InstanceType });
  const first = { LaunchTemplateName: uniqueName('web'), LaunchTemplateData: data('t3.micro') };
  const { LaunchTemplateId } = (await ec2.createLaunchTemplate(first)).LaunchTemplate;
  await ec2.createLaunchTemplateVersion({ LaunchTemplateId, LaunchTemplateData: data('t3.small') });
  const configurations = { configuration: uniqueName('web'), otherConfiguration: uniqueName('web') };
  for (const LaunchConfigurationName of Object.values(configurations))
    await sandbox.client(AutoScaling).createLaunchConfiguration({ LaunchConfigurationName, ...data('t3.micro') });
  return { ...(await givenNetwork(sandbox)), ...configurations, template: LaunchTemplateId };
}

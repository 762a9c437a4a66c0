// What a removed property goes back to: whatever a launch without it would have had.
import {
  DescribeImagesCommand,
  DescribeLaunchTemplateVersionsCommand,
  GetInstanceMetadataDefaultsCommand,
  type ResponseLaunchTemplateData,
} from '@aws-sdk/client-ec2';
import { ec2 } from '../../../../aws/services/ec2.ts';
import type { Instance } from '../../../../schema/generated/aws-ec2.ts';
import { pick } from '../../../parts/shapes.ts';
import type { Existing } from '../../../provider.ts';
import { filters } from '../../kind.ts';

export const METADATA = [
  'HttpTokens',
  'HttpPutResponseHopLimit',
  'HttpEndpoint',
  'HttpProtocolIpv6',
  'InstanceMetadataTags',
] as const;

/** The settings in the instance's launch template, if it has one. */
export async function inherited({ aws, properties }: Existing<Instance>): Promise<ResponseLaunchTemplateData> {
  if (!properties.LaunchTemplate) return {};
  const { Version, ...template } = properties.LaunchTemplate;
  const reply = await aws.send(ec2, new DescribeLaunchTemplateVersionsCommand({ ...template, Versions: [Version] }));
  return reply.LaunchTemplateVersions?.[0]?.LaunchTemplateData ?? {};
}

/** The launch template comes before the account's defaults, and those before the image's. */
export async function inheritedMetadata(resource: Existing<Instance>, imageId: string | undefined) {
  const { aws } = resource;
  const [{ MetadataOptions = {} }, { AccountLevel = {} }, { Images }] = await Promise.all([
    inherited(resource),
    aws.send(ec2, new GetInstanceMetadataDefaultsCommand({})),
    aws.send(ec2, new DescribeImagesCommand({ Filters: filters({ 'image-id': imageId }), IncludeDeprecated: true })),
  ]);
  const strict = Images?.[0]?.ImdsSupport === 'v2.0';
  return {
    HttpTokens: strict ? 'required' : 'optional',
    HttpPutResponseHopLimit: strict ? 2 : 1,
    HttpEndpoint: 'enabled',
    HttpProtocolIpv6: 'disabled',
    InstanceMetadataTags: 'disabled',
    ...pick(AccountLevel, ['HttpTokens', 'HttpPutResponseHopLimit', 'HttpEndpoint', 'InstanceMetadataTags']),
    ...pick(MetadataOptions, METADATA),
  };
}

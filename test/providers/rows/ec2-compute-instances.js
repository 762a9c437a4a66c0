import { randomUUID } from 'node:crypto';
import { EC2 } from '@aws-sdk/client-ec2';
import { IAM } from '@aws-sdk/client-iam';
import { ifExists, tags } from '../../support/aws.js';
import { anImage, givenNetwork, tagsOf } from '../../support/ec2.js';

const base64 = (text) => Buffer.from(text).toString('base64');

async function given(sandbox) {
  const [ec2, iam] = [sandbox.client(EC2), sandbox.client(IAM)];
  const profile = async () =>
    (await iam.createInstanceProfile({ InstanceProfileName: randomUUID() })).InstanceProfile.InstanceProfileName;
  const { LaunchTemplate } = await ec2.createLaunchTemplate({
    LaunchTemplateName: randomUUID(),
    LaunchTemplateData: { InstanceType: 'c5.large', MetadataOptions: { HttpTokens: 'required' } },
  });
  return {
    ...(await givenNetwork(sandbox)),
    image: await anImage(ec2),
    profile: await profile(),
    otherProfile: await profile(),
    template: LaunchTemplate.LaunchTemplateId,
  };
}

async function observe(sandbox, { id: InstanceId }) {
  const ec2 = sandbox.client(EC2);
  const [live] = (await ec2.describeInstances({ InstanceIds: [InstanceId] })).Reservations[0].Instances;
  if (live.State.Name === 'terminated') return undefined;
  const attribute = (Attribute) => ec2.describeInstanceAttribute({ InstanceId, Attribute });
  const credits = await ec2.describeInstanceCreditSpecifications({ InstanceIds: [InstanceId] });
  return {
    ...live,
    tags: Object.entries(tagsOf(live)),
    profile: live.IamInstanceProfile?.Arn.split('/').at(-1) ?? 'none',
    script: Buffer.from((await attribute('userData')).UserData?.Value ?? '', 'base64').toString(),
    protected: (await attribute('disableApiTermination')).DisableApiTermination.Value,
    shutdown: (await attribute('instanceInitiatedShutdownBehavior')).InstanceInitiatedShutdownBehavior.Value,
    credits: credits.InstanceCreditSpecifications[0].CpuCredits,
  };
}

const disk = (retention) => [{ DeviceName: '/dev/xvda', Ebs: { VolumeSize: 20, ...retention } }];

function configured({ image, subnetA }, { type, script, on, group, profile, shutdown, credits, hops, team }) {
  return {
    properties: {
      ImageId: image,
      SubnetId: subnetA,
      AvailabilityZone: 'us-east-1a',
      InstanceType: type,
      UserData: base64(script),
      EbsOptimized: on,
      Monitoring: on,
      SourceDestCheck: on,
      DisableApiTermination: on,
      BlockDeviceMappings: disk({ DeleteOnTermination: on }),
      SecurityGroupIds: [group],
      IamInstanceProfile: profile,
      InstanceInitiatedShutdownBehavior: shutdown,
      CreditSpecification: { CPUCredits: credits },
      MetadataOptions: { HttpTokens: 'required', HttpPutResponseHopLimit: hops },
      Tags: tags({ team }),
    },
    live: {
      State: { Name: 'running' },
      InstanceType: type,
      EbsOptimized: on,
      Monitoring: { State: on ? 'enabled' : 'disabled' },
      SourceDestCheck: on,
      protected: on,
      BlockDeviceMappings: [{ Ebs: { DeleteOnTermination: on } }],
      SecurityGroups: [{ GroupId: group }],
      MetadataOptions: { HttpTokens: 'required', HttpPutResponseHopLimit: hops },
      tags: [['team', team]],
      script,
      profile,
      shutdown,
      credits,
    },
    unread: ['BlockDeviceMappings'],
  };
}

const instance = { type: 'AWS::EC2::Instance', given, observe, withoutAttributes: ['PublicIp'] };

const templateData = (InstanceType, more) => ({
  InstanceType,
  UserData: base64(`echo ${InstanceType}`),
  TagSpecifications: [{ ResourceType: 'instance', Tags: tags({ role: 'worker' }) }],
  ...more,
});

export const rows = [
  {
    ...instance,
    title: 'with its own settings',
    steps: (ids) => [
      configured(ids, {
        type: 't3.micro',
        script: 'echo één',
        on: false,
        group: ids.group,
        profile: ids.profile,
        shutdown: 'stop',
        credits: 'unlimited',
        hops: 2,
        team: 'red',
      }),
      {
        ...configured(ids, {
          type: 't3.small',
          script: 'echo two',
          on: true,
          group: ids.otherGroup,
          profile: ids.otherProfile,
          shutdown: 'terminate',
          credits: 'standard',
          hops: 3,
          team: 'blue',
        }),
        updateOnly: true,
      },
      {
        properties: {
          ImageId: ids.image,
          SubnetId: ids.subnetA,
          AvailabilityZone: 'us-east-1a',
          InstanceType: 't3.small',
          BlockDeviceMappings: disk(),
        },
        live: {
          State: { Name: 'running' },
          EbsOptimized: false,
          Monitoring: { State: 'disabled' },
          SecurityGroups: [{ GroupName: 'default' }],
          MetadataOptions: { HttpTokens: 'optional', HttpPutResponseHopLimit: 1 },
          protected: false,
          script: '',
          profile: 'none',
          shutdown: 'stop',
          credits: 'unlimited',
          tags: [],
        },
        unread: ['BlockDeviceMappings'],
        updateOnly: true,
      },
    ],
    replacement: ({ image, subnetB, group }) => ({
      ImageId: image,
      NetworkInterfaces: [{ DeviceIndex: '0', SubnetId: subnetB, GroupSet: [group], AssociatePublicIpAddress: true }],
      BlockDeviceMappings: [
        { DeviceName: '/dev/xvda', Ebs: { Encrypted: true } },
        { DeviceName: '/dev/sdb', NoDevice: {} },
      ],
    }),
    cannot: { 'remove BlockDeviceMappings': 'it replaces the instance' },
  },
  {
    ...instance,
    title: 'falling back on its launch template',
    steps({ image, subnetA, template }) {
      const fixed = {
        ImageId: image,
        SubnetId: subnetA,
        LaunchTemplate: { LaunchTemplateId: template, Version: '1' },
        PrivateIpAddress: '10.0.0.9',
        KeyName: 'admin',
        PlacementGroupName: 'close',
        CpuOptions: { CoreCount: 1, ThreadsPerCore: 1 },
        EnclaveOptions: { Enabled: false },
        HibernationOptions: { Configured: true },
      };
      return [
        {
          properties: { ...fixed, InstanceType: 'm5.large', MetadataOptions: { HttpTokens: 'optional' } },
          live: { InstanceType: 'm5.large', MetadataOptions: { HttpTokens: 'optional' } },
        },
        { properties: fixed, live: { InstanceType: 'c5.large', MetadataOptions: { HttpTokens: 'required' } } },
      ].map((step) => ({ ...step, unread: ['LaunchTemplate'] }));
    },
    replacement: ({ image }) => ({
      ImageId: image,
      SecurityGroups: ['default'],
      Ipv6AddressCount: 0,
      Ipv6Addresses: [],
      LicenseSpecifications: [
        { LicenseConfigurationArn: 'arn:aws:license-manager:us-east-1:123456789012:license-configuration:lic-0123' },
      ],
    }),
  },
  {
    type: 'AWS::EC2::LaunchTemplate',
    async observe(sandbox, { id, attributes }) {
      const ec2 = sandbox.client(EC2);
      const [live] = (await ifExists(ec2.describeLaunchTemplates({ LaunchTemplateIds: [id] })))?.LaunchTemplates ?? [];
      if (!live) return undefined;
      const asked = { LaunchTemplateId: id, Versions: [attributes.LatestVersionNumber] };
      const [version] = (await ec2.describeLaunchTemplateVersions(asked)).LaunchTemplateVersions;
      return {
        ...live,
        data: version.LaunchTemplateData,
        members: Object.keys(version.LaunchTemplateData).sort(),
        description: version.VersionDescription || 'none',
        tags: Object.entries(tagsOf(live)),
      };
    },
    steps: () =>
      [
        [templateData('t3.micro', { MetadataOptions: { HttpTokens: 'required' } }), 'first', { team: 'red', a: 'b' }],
        [templateData('t3.small'), 'second', { team: 'blue' }],
        [{ ImageId: 'ami-12345678' }],
      ].map(([data, description, map]) => ({
        properties: {
          LaunchTemplateData: data,
          ...(description && { VersionDescription: description }),
          ...(map && { TagSpecifications: [{ ResourceType: 'launch-template', Tags: tags(map) }] }),
        },
        live: {
          DefaultVersionNumber: 1,
          data,
          members: Object.keys(data).sort(),
          description: description ?? 'none',
          tags: Object.entries(map ?? {}),
        },
      })),
    replacement: () => ({
      LaunchTemplateName: 'spot',
      LaunchTemplateData: { InstanceMarketOptions: { SpotOptions: { ValidUntil: '2040-01-31T12:00:00Z' } } },
    }),
  },
];

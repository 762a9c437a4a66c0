import { CloudWatchLogs } from '@aws-sdk/client-cloudwatch-logs';
import { Route53 } from '@aws-sdk/client-route-53';
import { ACCOUNT, ifExists, tags, uniqueName } from '../../support/aws.js';
import { makeZone, recordsIn } from '../../support/edge.js';

async function observeZone(sandbox, { id }) {
  const client = sandbox.client(Route53);
  const live = await ifExists(client.getHostedZone({ Id: id }));
  if (!live) return undefined;
  const { ResourceTagSet } = await client.listTagsForResource({ ResourceType: 'hostedzone', ResourceId: id });
  const { QueryLoggingConfigs } = await client.listQueryLoggingConfigs({ HostedZoneId: id });
  return {
    isPrivate: live.HostedZone.Config.PrivateZone,
    comment: live.HostedZone.Config.Comment ?? '',
    vpcs: live.VPCs?.map(({ VPCId }) => VPCId),
    tags: ResourceTagSet.Tags ?? [],
    logs: QueryLoggingConfigs.map((config) => config.CloudWatchLogsLogGroupArn),
  };
}

async function givenForZone(sandbox) {
  const groups = [uniqueName('/aws/route53/first'), uniqueName('/aws/route53/second')];
  for (const logGroupName of groups) await sandbox.client(CloudWatchLogs).createLogGroup({ logGroupName });
  const [first, second] = groups.map((name) => `arn:aws:logs:us-east-1:${ACCOUNT}:log-group:${name}:*`);
  const { DelegationSet } = await sandbox
    .client(Route53)
    .createReusableDelegationSet({ CallerReference: uniqueName('set') });
  return { first, second, name: `${uniqueName('zone')}.example.`, servers: DelegationSet.Id.replace(/^.*\//, '') };
}

const publicZone = (Name, Comment, logGroup, HostedZoneTags) => ({
  properties: {
    Name,
    HostedZoneConfig: { Comment },
    QueryLoggingConfig: { CloudWatchLogsLogGroupArn: logGroup },
    HostedZoneTags,
  },
  live: { isPrivate: false, comment: Comment, logs: [logGroup], tags: HostedZoneTags },
});

const privateZone = (Name, ...vpcs) => ({
  properties: { Name, VPCs: vpcs.map((VPCId) => ({ VPCId, VPCRegion: 'us-east-1' })) },
  live: { isPrivate: true, vpcs },
});

/** More than one call can carry. */
const manyTags = Array.from({ length: 12 }, (_, i) => ({ Key: `key-${i}`, Value: 'x' }));

const nonEmpty = (records) => (records?.length > 0 ? records : undefined);

async function observeRecord(sandbox, { properties }, { zone }) {
  const records = await recordsIn(sandbox, zone);
  return nonEmpty(records.filter(({ Name }) => Name === properties.Name.replace('*', '\\052')));
}

const alias = (DNSName) => ({ AliasTarget: { DNSName, HostedZoneId: 'Z2FDTNDATAQYW2' } });
const address = (ip, TTL = '60') => ({ Type: 'A', TTL, ResourceRecords: [ip] });
const cidr = (LocationName) => ({ CollectionId: 'c8c02a84-aaaa-bbbb-e0d2-d833a2f80106', LocationName });

/** Each routing policy, with two values. */
const POLICIES = {
  Weight: [0, 10],
  Region: ['eu-west-1', 'us-west-2'],
  Failover: ['PRIMARY', 'SECONDARY'],
  GeoLocation: [{ ContinentCode: 'EU' }, { CountryCode: 'US', SubdivisionCode: 'WA' }],
  MultiValueAnswer: [true, false],
  CidrRoutingConfig: [cidr('office'), cidr('home')],
};

function recordSteps({ zone, name }) {
  const step = (properties, live, more) => ({
    properties: { HostedZoneId: zone, Name: `*.${name}.`, ...properties },
    live: [live],
    updateOnly: true,
    ...more,
  });
  return [
    step(
      address('192.0.2.1'),
      { Type: 'A', TTL: 60, ResourceRecords: [{ Value: '192.0.2.1' }] },
      { updateOnly: false },
    ),
    ...['one.cloudfront.net.', 'two.cloudfront.net.'].map((target) =>
      step({ Type: 'A', ...alias(target) }, { AliasTarget: { DNSName: target, EvaluateTargetHealth: false } }),
    ),
    step({ Type: 'CNAME', TTL: '0', ResourceRecords: ['old.example'], Comment: 'Why' }, { Type: 'CNAME', TTL: 0 }),
    step(
      { Type: 'CNAME', TTL: '5', ResourceRecords: ['new.example'] },
      { TTL: 5, ResourceRecords: [{ Value: 'new.example' }] },
    ),
  ];
}

function routingSteps({ zone, name }) {
  const where = { HostedZoneId: zone, Name: `www.${name}.`, ...address('192.0.2.1') };
  const routed = Object.entries(POLICIES).flatMap(([policy, values]) =>
    values.map((value, i) => ({ SetIdentifier: policy, [policy]: value, HealthCheckId: `check-${i}` })),
  );
  return [...routed, {}].map((routing, i) => ({
    properties: { ...where, ...routing },
    live: [routing],
    updateOnly: i > 0,
  }));
}

const weighted = (Name, SetIdentifier, Weight) => ({ Name, SetIdentifier, Weight, ...address('192.0.2.1') });

export const rows = [
  {
    type: 'AWS::Route53::HostedZone',
    title: 'public',
    given: givenForZone,
    observe: observeZone,
    steps: ({ name, first, second }) => [
      publicZone(name, 'Shop', first, manyTags),
      { ...publicZone(name, 'Store', second, tags({ team: 'blue' })), updateOnly: true },
      { properties: { Name: name }, live: { comment: '', logs: [], tags: [] } },
    ],
    replacement: ({ name, servers }) => ({ Name: `other-${name}`, DelegationSetId: servers }),
  },
  {
    type: 'AWS::Route53::HostedZone',
    title: 'private',
    given: () => ({ name: `${uniqueName('zone')}.internal.` }),
    observe: observeZone,
    steps: ({ name }) => [privateZone(name, 'vpc-1', 'vpc-2'), privateZone(name, 'vpc-3')],
    withoutAttributes: ['NameServers'],
    cannot: { 'remove VPCs': 'a private zone cannot become public' },
  },
  {
    type: 'AWS::Route53::RecordSet',
    title: 'values and aliases',
    given: (sandbox) => makeZone(sandbox),
    observe: observeRecord,
    steps: recordSteps,
    replacement: ({ name }) => ({ HostedZoneName: `${name}.`, Name: `www.${name}.`, ...address('192.0.2.2') }),
  },
  {
    type: 'AWS::Route53::RecordSet',
    title: 'routing policies',
    given: (sandbox) => makeZone(sandbox),
    observe: observeRecord,
    steps: routingSteps,
    cannot: Object.fromEntries(
      ['set', 'change', 'remove'].map((move) => [
        `${move} AZAffinity`,
        "the sandbox's API model is older than this member",
      ]),
    ),
  },
  {
    type: 'AWS::Route53::RecordSetGroup',
    async given(sandbox) {
      const [{ zone, name }, other] = [await makeZone(sandbox), await makeZone(sandbox)];
      return { zone, name, otherZone: other.zone, otherName: other.name };
    },
    observe: async (sandbox, { properties }, { zone, otherZone }) =>
      nonEmpty(await recordsIn(sandbox, properties.HostedZoneId ? zone : otherZone)),
    steps({ zone, name }) {
      const [api, www] = [`api.${name}.`, `www.${name}.`];
      const step = (...RecordSets) => ({
        properties: { HostedZoneId: zone, RecordSets },
        live: RecordSets.map(({ Name, SetIdentifier, Weight }) => ({ Name, SetIdentifier, Weight })),
      });
      return [
        step(weighted(api, 'blue', 1), weighted(www, 'blue', 9), weighted(www, 'green', 1)),
        step(weighted(api, 'blue', 1), weighted(www, 'green', 10), weighted(www, 'red', 0)),
      ];
    },
    replacement: ({ otherName }) => ({
      HostedZoneName: `${otherName}.`,
      RecordSets: [{ Name: otherName, ...address('192.0.2.3') }],
    }),
    cannot: { 'remove RecordSets': 'a group without records leaves nothing to observe' },
  },
];

import { ElasticsearchService } from '@aws-sdk/client-elasticsearch-service';
import { ACCOUNT, ifExists, policy, tags, uniqueName } from '../../support/aws.js';

async function observe(sandbox, { id }) {
  const client = sandbox.client(ElasticsearchService);
  const live = (await ifExists(client.describeElasticsearchDomain({ DomainName: id })))?.DomainStatus;
  if (!live) return undefined;
  const { TagList } = await client.listTags({ ARN: live.ARN });
  return { ...live, Tags: TagList, AccessPolicies: live.AccessPolicies ? JSON.parse(live.AccessPolicies) : null };
}

const logs = (n) => ({
  CloudWatchLogsLogGroupArn: `arn:aws:logs:us-east-1:${ACCOUNT}:log-group:search-${n}`,
  Enabled: true,
});

function configured(n, Tags) {
  const properties = {
    ElasticsearchVersion: '7.10',
    AccessPolicies: policy({ Principal: { AWS: `arn:aws:iam::${ACCOUNT}:role/reader-${n}` }, Action: 'es:*' }),
    AdvancedOptions: { 'indices.query.bool.max_clause_count': `${n}000` },
    CognitoOptions: { Enabled: true, UserPoolId: `us-east-1_pool${n}` },
    DomainEndpointOptions: { EnforceHTTPS: n === 2 },
    EBSOptions: { EBSEnabled: true, VolumeSize: 10 * n },
    ElasticsearchClusterConfig: {
      InstanceType: 'r5.large.elasticsearch',
      InstanceCount: 2 * n,
      ZoneAwarenessEnabled: true,
    },
    LogPublishingOptions: { SEARCH_SLOW_LOGS: logs(n) },
    SnapshotOptions: { AutomatedSnapshotStartHour: n },
    Tags,
  };
  return { properties, live: properties };
}

const protections = (Enabled) => ({
  AdvancedSecurityOptions: { Enabled },
  EncryptionAtRestOptions: { Enabled },
  NodeToNodeEncryptionOptions: { Enabled },
});
const inVpc = (group) => ({ VPCOptions: { SubnetIds: ['subnet-1'], SecurityGroupIds: [group] } });

export const rows = [
  {
    type: 'AWS::Elasticsearch::Domain',
    observe,
    steps: () => [
      configured(1, tags({ a: '1', b: '2' })),
      configured(2, tags({ a: '3' })),
      {
        properties: { ElasticsearchVersion: '7.10' },
        live: {
          AccessPolicies: null,
          AdvancedOptions: { 'indices.query.bool.max_clause_count': '1024' },
          CognitoOptions: { Enabled: false },
          DomainEndpointOptions: { EnforceHTTPS: false },
          ElasticsearchClusterConfig: { InstanceCount: 1, ZoneAwarenessEnabled: false },
          LogPublishingOptions: { SEARCH_SLOW_LOGS: { Enabled: false } },
          SnapshotOptions: { AutomatedSnapshotStartHour: 0 },
          Tags: [],
        },
        updateOnly: true,
      },
    ],
    replacement: () => ({ DomainName: uniqueName('named') }),
    cannot: {
      'change ElasticsearchVersion': 'it needs an update policy',
      'remove ElasticsearchVersion': 'it replaces the domain',
      'remove VPCOptions': 'it replaces the domain',
    },
  },
  {
    type: 'AWS::Elasticsearch::Domain',
    title: 'protected, in a VPC',
    observe,
    steps: () =>
      [
        { ...protections(false), ...inVpc('sg-1') },
        inVpc('sg-2'),
        { ...protections(false), ...inVpc('sg-2') },
        { ...protections(true), ...inVpc('sg-2') },
      ].map((properties, i) => ({ properties, live: properties, updateOnly: i < 3 })),
  },
];

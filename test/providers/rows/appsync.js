import { AppSync } from '@aws-sdk/client-appsync';
import { S3 } from '@aws-sdk/client-s3';
import { ACCOUNT, ifExists, tags, uniqueName } from '../../support/aws.js';

const role = (n) => `arn:aws:iam::${ACCOUNT}:role/role-${n}`;
const sdl = (field) => `type Query { ${field}: String }`;
const inDays = (days) => (Math.floor(Date.now() / 3_600_000) + days * 24) * 3600;
const [SOON, LATER] = [inDays(20), inDays(40)];

async function givenApis(sandbox) {
  const make = () => sandbox.client(AppSync).createGraphqlApi({ name: 'api', authenticationType: 'API_KEY' });
  const [first, second] = [await make(), await make()];
  const Bucket = uniqueName('schemas');
  await sandbox.client(S3).createBucket({ Bucket });
  for (const field of ['one', 'two'])
    await sandbox.client(S3).putObject({ Bucket, Key: `a b/${field}`, Body: sdl(field) });
  return { first: first.graphqlApi.apiId, second: second.graphqlApi.apiId, Bucket };
}

function configured(n, choices, tagged) {
  const { type, level, introspection, metrics } = choices;
  const authorizerUri = `arn:aws:lambda:us-east-1:${ACCOUNT}:function:check-${n}`;
  return {
    properties: {
      Name: `api-${n}`,
      AuthenticationType: type,
      ApiType: 'MERGED',
      Visibility: 'PRIVATE',
      MergedApiExecutionRoleArn: role(n),
      OwnerContact: `team ${n}`,
      AdditionalAuthenticationProviders: [
        { AuthenticationType: 'OPENID_CONNECT', OpenIDConnectConfig: { Issuer: `https://other-${n}.example.com` } },
      ],
      OpenIDConnectConfig: { Issuer: 'https://example.com', AuthTTL: n, IatTTL: n },
      UserPoolConfig: { UserPoolId: `us-east-1_pool${n}`, AwsRegion: 'us-east-1', DefaultAction: 'ALLOW' },
      LambdaAuthorizerConfig: { AuthorizerUri: authorizerUri },
      LogConfig: { CloudWatchLogsRoleArn: role(n), FieldLogLevel: level },
      EnhancedMetricsConfig: {
        DataSourceLevelMetricsBehavior: 'FULL_REQUEST_DATA_SOURCE_METRICS',
        OperationLevelMetricsConfig: metrics,
        ResolverLevelMetricsBehavior: 'FULL_REQUEST_RESOLVER_METRICS',
      },
      EnvironmentVariables: { [`Stage_${n}`]: 'test' },
      IntrospectionConfig: introspection,
      QueryDepthLimit: n,
      ResolverCountLimit: 10 * n,
      XrayEnabled: n === 2,
      Tags: tagged,
    },
    live: {
      name: `api-${n}`,
      authenticationType: type,
      additionalAuthenticationProviders: [{ openIDConnectConfig: { issuer: `https://other-${n}.example.com` } }],
      openIDConnectConfig: { authTTL: n, iatTTL: n },
      lambdaAuthorizerConfig: { authorizerUri },
      logConfig: { fieldLogLevel: level },
      queryDepthLimit: n,
      xrayEnabled: n === 2,
      variables: [`Stage_${n}`],
      tags: tagged,
    },
  };
}

async function observeSchema(sandbox, { properties }) {
  const { schema } = await sandbox.client(AppSync).getIntrospectionSchema({ apiId: properties.ApiId, format: 'SDL' });
  return { field: /type Query \{\s*(\w+)/.exec(Buffer.from(schema).toString())[1] };
}

const schemaRow = {
  type: 'AWS::AppSync::GraphQLSchema',
  given: givenApis,
  observe: observeSchema,
  indelible: 'AppSync has no call that removes a schema',
};
const inline = (ApiId, field) => ({
  properties: { ApiId, Definition: sdl(field) },
  live: { field },
  unread: ['Definition'],
});
const inS3 = (ApiId, Bucket, field) => ({
  properties: { ApiId, DefinitionS3Location: `s3://${Bucket}/a b/${field}` },
  live: { field },
  unread: ['DefinitionS3Location'],
});

export const rows = [
  {
    type: 'AWS::AppSync::GraphQLApi',
    async observe(sandbox, { attributes: { ApiId: apiId } }) {
      const api = (await ifExists(sandbox.client(AppSync).getGraphqlApi({ apiId })))?.graphqlApi;
      if (!api) return undefined;
      const { environmentVariables = {} } = await sandbox.client(AppSync).getGraphqlApiEnvironmentVariables({ apiId });
      const { 'crowfly:owner': owner, ...others } = api.tags;
      return { ...api, variables: Object.keys(environmentVariables), tags: tags(others) };
    },
    steps: () => [
      configured(
        1,
        { type: 'AWS_LAMBDA', level: 'ALL', introspection: 'ENABLED', metrics: 'DISABLED' },
        tags({ a: '1', b: '2' }),
      ),
      configured(
        2,
        { type: 'AWS_IAM', level: 'ERROR', introspection: 'DISABLED', metrics: 'ENABLED' },
        tags({ a: '3' }),
      ),
      {
        properties: { Name: 'plain', AuthenticationType: 'API_KEY', ApiType: 'MERGED', Visibility: 'PRIVATE' },
        live: {
          additionalAuthenticationProviders: [],
          enhancedMetricsConfig: { operationLevelMetricsConfig: 'DISABLED' },
          introspectionConfig: 'ENABLED',
          logConfig: { fieldLogLevel: 'NONE' },
          queryDepthLimit: 0,
          xrayEnabled: false,
          variables: [],
          tags: [],
        },
        updateOnly: true,
      },
    ],
  },
  {
    ...schemaRow,
    steps: ({ first, Bucket }) => [
      inS3(first, Bucket, 'one'),
      ...[inS3(first, Bucket, 'two'), inline(first, 'three'), inline(first, 'four'), inS3(first, Bucket, 'one')].map(
        (step) => ({ ...step, updateOnly: true }),
      ),
    ],
    replacement: ({ second }) => inline(second, 'five').properties,
  },
  {
    type: 'AWS::AppSync::ApiKey',
    given: givenApis,
    async observe(sandbox, { properties, attributes }) {
      const { apiKeys } = await sandbox.client(AppSync).listApiKeys({ apiId: properties.ApiId });
      const key = apiKeys.find(({ id }) => id === attributes.ApiKey);
      return key && { ...key, description: key.description || null };
    },
    steps: ({ first: ApiId }) => [
      {
        properties: { ApiId, Description: 'web', Expires: SOON + 59 },
        live: { description: 'web', expires: SOON },
        unread: ['Expires'],
      },
      { properties: { ApiId, Description: 'app', Expires: LATER }, live: { description: 'app', expires: LATER } },
      { properties: { ApiId }, live: { description: null } },
    ],
    replacement: ({ second }) => ({ ApiId: second }),
  },
];

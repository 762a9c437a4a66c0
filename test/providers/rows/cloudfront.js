import { CloudFront } from '@aws-sdk/client-cloudfront';
import { ACCOUNT, ifExists, tags, uniqueName } from '../../support/aws.js';

const counted = (...Items) => ({ Quantity: Items.length, Items });
const NONE = { Quantity: 0 };
const CERTIFICATE = `arn:aws:acm:us-east-1:${ACCOUNT}:certificate/imported`;
const EDGE_FUNCTION = `arn:aws:lambda:us-east-1:${ACCOUNT}:function:edge:1`;
const VIEWER_FUNCTION = `arn:aws:cloudfront::${ACCOUNT}:function/rewrite`;
const BUCKET = 'files.s3.us-east-1.amazonaws.com';

async function observeDistribution(sandbox, { id }) {
  const client = sandbox.client(CloudFront);
  const live = (await ifExists(client.getDistribution({ Id: id })))?.Distribution;
  if (!live) return undefined;
  const { Tags } = await client.listTagsForResource({ Resource: live.ARN });
  return { ...live.DistributionConfig, tags: Tags.Items ?? [] };
}

const plain = {
  Enabled: true,
  Origins: [{ Id: 'files', DomainName: BUCKET, S3OriginConfig: {} }],
  DefaultCacheBehavior: { TargetOriginId: 'files', ViewerProtocolPolicy: 'allow-all', CachePolicyId: 'policy' },
};

const failover = counted({
  Id: 'either',
  Members: counted({ OriginId: 'api' }, { OriginId: 'files' }),
  FailoverCriteria: { StatusCodes: counted(502, 503) },
});

const rich = (alias) => ({
  Enabled: true,
  Comment: 'Shop & <friends>',
  Aliases: [alias],
  DefaultRootObject: 'index.html',
  HttpVersion: 'http2and3',
  IPV6Enabled: false,
  PriceClass: 'PriceClass_100',
  WebACLId: 'acl',
  Logging: { Bucket: 'logs.s3.amazonaws.com', Prefix: 'edge/' },
  Restrictions: { GeoRestriction: { RestrictionType: 'whitelist', Locations: ['NO', 'SE'] } },
  ViewerCertificate: { AcmCertificateArn: CERTIFICATE, SslSupportMethod: 'sni-only' },
  CustomErrorResponses: [{ ErrorCode: 403, ResponseCode: 200, ResponsePagePath: '/index.html' }, { ErrorCode: 500 }],
  OriginGroups: failover,
  Origins: [
    { Id: 'files', DomainName: BUCKET, S3OriginConfig: {}, OriginAccessControlId: 'control' },
    {
      Id: 'api',
      DomainName: 'api.example.com',
      OriginPath: '/v1',
      OriginCustomHeaders: [{ HeaderName: 'X-From', HeaderValue: 'edge' }],
      CustomOriginConfig: { OriginProtocolPolicy: 'https-only', OriginSSLProtocols: ['TLSv1.2'], HTTPSPort: 8443 },
    },
  ],
  DefaultCacheBehavior: {
    ...plain.DefaultCacheBehavior,
    TargetOriginId: 'either',
    Compress: true,
    TrustedKeyGroups: ['group'],
    FunctionAssociations: [{ EventType: 'viewer-request', FunctionARN: VIEWER_FUNCTION }],
  },
  CacheBehaviors: [
    {
      PathPattern: '/api/*',
      TargetOriginId: 'api',
      ViewerProtocolPolicy: 'https-only',
      AllowedMethods: ['GET', 'HEAD', 'OPTIONS'],
      DefaultTTL: 0,
      ForwardedValues: {
        QueryString: true,
        Headers: ['Origin'],
        Cookies: { Forward: 'whitelist', WhitelistedNames: ['id'] },
      },
      LambdaFunctionAssociations: [
        { EventType: 'origin-request', LambdaFunctionARN: EDGE_FUNCTION, IncludeBody: true },
      ],
    },
  ],
});

const richLive = (alias) => ({
  Comment: 'Shop & <friends>',
  Aliases: counted(alias),
  HttpVersion: 'http2and3',
  IsIPV6Enabled: false,
  Logging: { Enabled: true, Bucket: 'logs.s3.amazonaws.com', Prefix: 'edge/' },
  Restrictions: { GeoRestriction: { RestrictionType: 'whitelist', ...counted('NO', 'SE') } },
  ViewerCertificate: {
    ACMCertificateArn: CERTIFICATE,
    SSLSupportMethod: 'sni-only',
    CloudFrontDefaultCertificate: false,
  },
  CustomErrorResponses: counted({ ErrorCode: 403, ResponseCode: '200' }, { ErrorCode: 500, ResponseCode: '' }),
  OriginGroups: failover,
  Origins: counted(
    { OriginAccessControlId: 'control', S3OriginConfig: { OriginAccessIdentity: '' } },
    {
      CustomHeaders: counted({ HeaderName: 'X-From', HeaderValue: 'edge' }),
      CustomOriginConfig: { HTTPPort: 80, HTTPSPort: 8443, OriginSslProtocols: counted('TLSv1.2') },
    },
  ),
  DefaultCacheBehavior: {
    TrustedKeyGroups: { Enabled: true, ...counted('group') },
    FunctionAssociations: counted({ FunctionARN: VIEWER_FUNCTION }),
  },
  CacheBehaviors: counted({
    AllowedMethods: { ...counted('GET', 'HEAD', 'OPTIONS'), CachedMethods: counted('GET', 'HEAD') },
    DefaultTTL: 0,
    MaxTTL: 31_536_000,
    ForwardedValues: { Headers: counted('Origin'), Cookies: { WhitelistedNames: counted('id') } },
    LambdaFunctionAssociations: counted({ LambdaFunctionARN: EDGE_FUNCTION, IncludeBody: true }),
  }),
});

const control = (Name, SigningBehavior, more) => ({
  OriginAccessControlConfig: {
    Name,
    SigningBehavior,
    SigningProtocol: 'sigv4',
    OriginAccessControlOriginType: 's3',
    ...more,
  },
});

export const rows = [
  {
    type: 'AWS::CloudFront::Distribution',
    given: () => ({ alias: `${uniqueName('www')}.example.com` }),
    observe: observeDistribution,
    steps: ({ alias }) => [
      {
        properties: { DistributionConfig: rich(alias), Tags: tags({ team: 'red', stage: 'test' }) },
        live: { ...richLive(alias), tags: tags({ team: 'red', stage: 'test' }) },
      },
      {
        properties: { DistributionConfig: plain, Tags: tags({ team: 'blue' }) },
        live: {
          Comment: '',
          Aliases: NONE,
          CacheBehaviors: NONE,
          CustomErrorResponses: NONE,
          OriginGroups: NONE,
          DefaultRootObject: '',
          WebACLId: '',
          HttpVersion: 'http1.1',
          PriceClass: 'PriceClass_All',
          Logging: { Enabled: false },
          Restrictions: { GeoRestriction: { RestrictionType: 'none' } },
          ViewerCertificate: { CloudFrontDefaultCertificate: true },
          DefaultCacheBehavior: { Compress: false, TrustedKeyGroups: { Enabled: false }, FunctionAssociations: NONE },
          tags: tags({ team: 'blue' }),
        },
      },
      { properties: { DistributionConfig: { ...plain, Enabled: false } }, live: { Enabled: false, tags: [] } },
    ],
  },
  {
    type: 'AWS::CloudFront::OriginAccessControl',
    given: () => ({ name: uniqueName('control') }),
    observe: async (sandbox, { id }) =>
      (await ifExists(sandbox.client(CloudFront).getOriginAccessControlConfig({ Id: id })))?.OriginAccessControlConfig,
    steps: ({ name }) => [
      { properties: control(name, 'always', { Description: 'Files' }), live: { Name: name, Description: 'Files' } },
      {
        properties: control(`${name}-2`, 'never'),
        live: { Name: `${name}-2`, SigningBehavior: 'never', Description: '' },
      },
    ],
  },
  {
    type: 'AWS::CloudFront::CloudFrontOriginAccessIdentity',
    observe: async (sandbox, { id }) =>
      (await ifExists(sandbox.client(CloudFront).getCloudFrontOriginAccessIdentityConfig({ Id: id })))
        ?.CloudFrontOriginAccessIdentityConfig,
    steps: () =>
      ['Files', 'Pictures'].map((Comment) => ({
        properties: { CloudFrontOriginAccessIdentityConfig: { Comment } },
        live: { Comment },
      })),
  },
];

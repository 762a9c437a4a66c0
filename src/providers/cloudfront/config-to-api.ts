// A template's DistributionConfig as the API has it. An update demands many members that a create may leave out, so
// CloudFormation's defaults are always spelled out. Members that are not named here are the same on both sides.
import type * as Api from '@aws-sdk/client-cloudfront';
import type * as Template from '../../schema/generated/aws-cloudfront.ts';
import { type Loose, loosely } from '../parts/shapes.ts';

const READ_METHODS = ['GET', 'HEAD'];
const SECONDS_IN = { day: 86_400, year: 31_536_000 };

const counted = <T>(Items: T[] = []) => ({ Quantity: Items.length, Items: Items.length > 0 ? Items : undefined });
const trusted = (names: string[] = []) => ({ Enabled: names.length > 0, ...counted(names) });

function customOrigin({ OriginSSLProtocols = ['TLSv1', 'SSLv3'], ...rest }: Template.Distribution_CustomOriginConfig) {
  const defaults = { HTTPPort: 80, HTTPSPort: 443, OriginReadTimeout: 30, OriginKeepaliveTimeout: 5 };
  return { ...defaults, ...rest, OriginSslProtocols: counted(OriginSSLProtocols) };
}

function origin({ OriginCustomHeaders, S3OriginConfig, CustomOriginConfig, ...rest }: Template.Distribution_Origin) {
  return {
    OriginPath: '',
    ...rest,
    CustomHeaders: counted(OriginCustomHeaders),
    OriginShield: rest.OriginShield && { ...rest.OriginShield, Enabled: rest.OriginShield.Enabled },
    S3OriginConfig: S3OriginConfig && { OriginAccessIdentity: '', ...S3OriginConfig },
    CustomOriginConfig: CustomOriginConfig && customOrigin(CustomOriginConfig),
  } satisfies Loose<Api.Origin>;
}

const forwardedValues = ({
  Cookies,
  Headers,
  QueryStringCacheKeys,
  ...rest
}: Template.Distribution_ForwardedValues) => ({
  ...rest,
  Cookies: {
    Forward: Cookies?.Forward ?? 'none',
    WhitelistedNames: Cookies?.WhitelistedNames && counted(Cookies.WhitelistedNames),
  },
  Headers: counted(Headers),
  QueryStringCacheKeys: counted(QueryStringCacheKeys),
});

/** A cache policy overrides a behaviour's own times, and the API refuses the two together. */
function lifetimes(given: Template.Distribution_DefaultCacheBehavior) {
  if (given.CachePolicyId) return { MinTTL: undefined, DefaultTTL: undefined, MaxTTL: undefined };
  const { MinTTL = 0, DefaultTTL = Math.max(SECONDS_IN.day, MinTTL) } = given;
  return { MinTTL, DefaultTTL, MaxTTL: given.MaxTTL ?? Math.max(SECONDS_IN.year, DefaultTTL) };
}

function behavior(given: Template.Distribution_DefaultCacheBehavior) {
  const { AllowedMethods = READ_METHODS, CachedMethods = READ_METHODS, ...rest } = given;
  return {
    Compress: false,
    SmoothStreaming: false,
    FieldLevelEncryptionId: '',
    ...rest,
    ...lifetimes(given),
    AllowedMethods: { ...counted(AllowedMethods), CachedMethods: counted(CachedMethods) },
    ForwardedValues: given.ForwardedValues && forwardedValues(given.ForwardedValues),
    TrustedSigners: trusted(given.TrustedSigners),
    TrustedKeyGroups: trusted(given.TrustedKeyGroups),
    FunctionAssociations: counted(
      given.FunctionAssociations?.map(({ EventType, FunctionARN }) => ({ EventType, FunctionARN })),
    ),
    LambdaFunctionAssociations: counted(
      given.LambdaFunctionAssociations?.map(({ EventType, LambdaFunctionARN, IncludeBody = false }) => ({
        EventType,
        LambdaFunctionARN,
        IncludeBody,
      })),
    ),
  } satisfies Loose<Api.DefaultCacheBehavior>;
}

const errorResponse = ({ ResponseCode, ...rest }: Template.Distribution_CustomErrorResponse) => ({
  ResponsePagePath: '',
  ErrorCachingMinTTL: 300,
  ...rest,
  ResponseCode: ResponseCode ? String(ResponseCode) : '',
});

function viewerCertificate(given: Template.Distribution_ViewerCertificate = {}) {
  const { AcmCertificateArn, IamCertificateId, SslSupportMethod, ...rest } = given;
  return {
    CloudFrontDefaultCertificate: !AcmCertificateArn && !IamCertificateId,
    MinimumProtocolVersion: 'TLSv1',
    ...rest,
    ACMCertificateArn: AcmCertificateArn,
    IAMCertificateId: IamCertificateId,
    SSLSupportMethod: SslSupportMethod,
  };
}

export function configToApi(given: Template.Distribution_DistributionConfig, CallerReference: string | undefined) {
  const { IPV6Enabled, Logging, Restrictions, OriginGroups, ...rest } = given;
  const { RestrictionType = 'none', Locations } = Restrictions?.GeoRestriction ?? {};
  return loosely<Api.DistributionConfig>({
    Comment: '',
    DefaultRootObject: '',
    WebACLId: '',
    HttpVersion: 'http1.1',
    PriceClass: 'PriceClass_All',
    ...rest,
    CallerReference,
    IsIPV6Enabled: IPV6Enabled,
    Aliases: counted(given.Aliases),
    Origins: counted(given.Origins?.map(origin)),
    OriginGroups: OriginGroups ?? { Quantity: 0 },
    DefaultCacheBehavior: behavior(given.DefaultCacheBehavior),
    CacheBehaviors: counted(
      given.CacheBehaviors?.map((item) => ({ ...behavior(item), PathPattern: item.PathPattern })),
    ),
    CustomErrorResponses: counted(given.CustomErrorResponses?.map(errorResponse)),
    Logging: { Enabled: Boolean(Logging?.Bucket), IncludeCookies: false, Bucket: '', Prefix: '', ...Logging },
    Restrictions: { GeoRestriction: { RestrictionType, ...counted(Locations) } },
    ViewerCertificate: viewerCertificate(given.ViewerCertificate),
  });
}

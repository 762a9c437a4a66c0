// A live distribution's configuration in the template's shape.
import type * as Api from '@aws-sdk/client-cloudfront';
import type { Distribution_DistributionConfig } from '../../schema/generated/aws-cloudfront.ts';

const itemsOf = <T>(list: { Items?: T[] } | undefined) => list?.Items ?? [];

function origin({ CustomHeaders, CustomOriginConfig, ...rest }: Api.Origin) {
  const { OriginSslProtocols, ...custom } = CustomOriginConfig ?? {};
  return {
    ...rest,
    OriginCustomHeaders: itemsOf(CustomHeaders),
    CustomOriginConfig: CustomOriginConfig && { ...custom, OriginSSLProtocols: itemsOf(OriginSslProtocols) },
  };
}

const forwardedValues = ({ QueryString, Cookies, Headers, QueryStringCacheKeys }: Api.ForwardedValues) => ({
  QueryString,
  Cookies: { Forward: Cookies?.Forward, WhitelistedNames: Cookies?.WhitelistedNames?.Items },
  Headers: itemsOf(Headers),
  QueryStringCacheKeys: itemsOf(QueryStringCacheKeys),
});

function behavior(live: Api.DefaultCacheBehavior) {
  const { ForwardedValues } = live as { ForwardedValues?: Api.ForwardedValues };
  return {
    ...live,
    AllowedMethods: itemsOf(live.AllowedMethods),
    CachedMethods: itemsOf(live.AllowedMethods?.CachedMethods),
    ForwardedValues: ForwardedValues && forwardedValues(ForwardedValues),
    TrustedSigners: itemsOf(live.TrustedSigners),
    TrustedKeyGroups: itemsOf(live.TrustedKeyGroups),
    FunctionAssociations: itemsOf(live.FunctionAssociations),
    LambdaFunctionAssociations: itemsOf(live.LambdaFunctionAssociations),
  };
}

const errorResponse = ({ ResponseCode, ResponsePagePath, ...rest }: Api.CustomErrorResponse) => ({
  ...rest,
  ResponseCode: ResponseCode ? Number(ResponseCode) : undefined,
  ResponsePagePath: ResponsePagePath || undefined,
});

const viewerCertificate = (live: Api.ViewerCertificate = {}) => ({
  CloudFrontDefaultCertificate: live.CloudFrontDefaultCertificate,
  MinimumProtocolVersion: live.MinimumProtocolVersion,
  AcmCertificateArn: live.ACMCertificateArn || undefined,
  IamCertificateId: live.IAMCertificateId || undefined,
  SslSupportMethod: live.SSLSupportMethod,
});

export function configFromApi(live: Api.DistributionConfig): Distribution_DistributionConfig {
  const { CallerReference: _, IsIPV6Enabled, Logging: { Enabled: logs, ...logging } = {}, ...rest } = live;
  const countries = live.Restrictions?.GeoRestriction;
  // The SDK types even the members that AWS always sends as optional.
  return {
    ...rest,
    IPV6Enabled: IsIPV6Enabled,
    Aliases: itemsOf(live.Aliases),
    Origins: itemsOf(live.Origins).map(origin),
    DefaultCacheBehavior: live.DefaultCacheBehavior && behavior(live.DefaultCacheBehavior),
    CacheBehaviors: itemsOf(live.CacheBehaviors).map(behavior),
    CustomErrorResponses: itemsOf(live.CustomErrorResponses).map(errorResponse),
    Logging: logs ? logging : undefined,
    Restrictions: { GeoRestriction: { RestrictionType: countries?.RestrictionType, Locations: itemsOf(countries) } },
    ViewerCertificate: viewerCertificate(live.ViewerCertificate),
  } as Distribution_DistributionConfig;
}

import { CloudFrontClient } from '@aws-sdk/client-cloudfront';
import { MINUTE } from '../../core/clock.ts';
import type { Service } from '../service.ts';

export const cloudFront: Service = {
  name: 'CloudFront',
  global: true,
  createClient: (settings) => new CloudFrontClient(settings),
  notFound: [
    'NoSuchDistribution',
    'NoSuchOriginAccessControl',
    'NoSuchCloudFrontOriginAccessIdentity',
    'NoSuchResource',
  ],
  transient: [
    ...['OriginAccessControlInUse', 'CloudFrontOriginAccessIdentityInUse'].map((code) => ({
      code,
      cause: 'busy' as const,
      waitingFor: 'distributions to stop using it',
      lastsAtMost: 2 * MINUTE,
    })),
    {
      // Also the answer to a certificate that will never do, so this is kept short.
      code: 'InvalidViewerCertificate',
      message: /doesn't exist/,
      cause: 'busy',
      waitingFor: 'CloudFront to see the certificate',
      lastsAtMost: MINUTE,
    },
    { code: 'InvalidLambdaFunctionAssociation', message: /execution role must be assumable/, cause: 'iam' },
    {
      code: 'InvalidLambdaFunctionAssociation',
      message: /must be in an Active state/,
      cause: 'busy',
      waitingFor: 'the edge function to become active',
      lastsAtMost: 2 * MINUTE,
    },
  ],
  // AWS publishes no quota.
  rateLimit: ({ writes }) => ({ pool: writes ? 'writes' : 'reads', perSecond: writes ? 5 : 10, burst: 20 }),
};

import { ApiGatewayV2Client } from '@aws-sdk/client-apigatewayv2';
import { MINUTE } from '../../core/clock.ts';
import type { Service } from '../service.ts';

export const apiGatewayV2: Service = {
  name: 'API Gateway V2',
  createClient: (settings) => new ApiGatewayV2Client(settings),
  notFound: ['NotFoundException'],
  transient: [
    {
      code: 'ConflictException',
      message: /concurrent modification|try again later/i,
      cause: 'busy',
      waitingFor: 'another change to the API',
      lastsAtMost: 2 * MINUTE,
    },
    {
      // A stage names routes by key, so its template need not depend on them.
      operation: /^(Create|Update)Stage$/,
      code: 'NotFoundException',
      message: /Unable to find Route by key/,
      cause: 'busy',
      waitingFor: 'the routes that RouteSettings names',
      lastsAtMost: MINUTE,
    },
  ],
  rateLimit: () => ({ pool: 'all', perSecond: 10, burst: 40 }),
  locks({ input: { ApiId, ResourceArn } }) {
    if (typeof ResourceArn === 'string') return /::\/apis\/([^/]+)/.exec(ResourceArn)?.[1];
    return typeof ApiId === 'string' ? ApiId : undefined;
  },
};

import { ApiGatewayV2Client } from '@aws-sdk/client-apigatewayv2';
import { MINUTE, SECOND } from '../../core/clock.ts';
import type { Service } from '../service.ts';
import { API_BUSY } from './api-gateway-conflict.ts';

/** AWS allows these only once in 5 to 30 seconds. Each is paced apart, so that its throttling slows nothing else. */
const SCARCE = /^(CreateDeployment|(Create|Update|Delete)DomainName)$/;

export const apiGatewayV2: Service = {
  name: 'API Gateway V2',
  createClient: (settings) => new ApiGatewayV2Client(settings),
  notFound: ['NotFoundException'],
  transient: [
    API_BUSY,
    {
      // A stage names routes by key, so its template need not depend on them.
      operation: /^(Create|Update)Stage$/,
      code: 'NotFoundException',
      message: /Unable to find Route by key/,
      cause: 'busy',
      waitingFor: 'the routes that RouteSettings names',
      lastsAtMost: MINUTE,
    },
    {
      operation: /^(Create|Update)ApiMapping$/,
      code: 'BadRequestException',
      message: /Invalid stage identifier/,
      cause: 'busy',
      waitingFor: 'the stage that the mapping names',
      lastsAtMost: 30 * SECOND,
    },
  ],
  rateLimit: ({ operation }) => ({ pool: SCARCE.test(operation) ? operation : 'all', perSecond: 10, burst: 40 }),
  locks({ input: { ApiId, DomainName, ResourceArn } }) {
    if (typeof ResourceArn === 'string') return /::\/(?:apis|domainnames)\/([^/]+)/.exec(ResourceArn)?.[1];
    return [DomainName, ApiId].find((name) => typeof name === 'string');
  },
};

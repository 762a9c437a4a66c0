import { APIGatewayClient } from '@aws-sdk/client-api-gateway';
import { MINUTE } from '../../core/clock.ts';
import { isObject, own, stringsIn } from '../../core/json.ts';
import type { RateLimit, Request, Service } from '../service.ts';
import { API_BUSY } from './api-gateway-conflict.ts';

export const NO_LOG_ROLE = /CloudWatch Logs role ARN must be set in account settings/;

type Quota = Omit<RateLimit, 'pool'>;

/** AWS publishes no burst for these. A few calls go at once, and the first one throttled brings the published pace. */
const oneEvery = (seconds: number, burst = 5): Quota => ({ perSecond: 1 / seconds, burst });

const QUOTAS: Readonly<Record<string, Quota>> = {
  CreateApiKey: { perSecond: 5 },
  CreateDeployment: oneEvery(5),
  CreateEdgeRestApi: oneEvery(30),
  CreateResource: { perSecond: 5 },
  CreateRestApi: oneEvery(3),
  DeleteApiKey: { perSecond: 5 },
  DeleteResource: { perSecond: 5 },
  DeleteRestApi: oneEvery(30),
  GetResources: { perSecond: 2.5, burst: 5 },
  PutRestApi: oneEvery(1),
  // It is refused again and again while its role is new.
  UpdateAccount: oneEvery(20, 20),
  UpdateUsagePlan: oneEvery(20),
};

function quotaName({ operation, input: { endpointConfiguration } }: Request): string {
  if (operation !== 'CreateRestApi') return operation;
  const [type = 'EDGE'] = stringsIn(isObject(endpointConfiguration) && endpointConfiguration.types);
  return type === 'EDGE' ? 'CreateEdgeRestApi' : operation;
}

export const apiGateway: Service = {
  name: 'API Gateway',
  createClient: (settings) => new APIGatewayClient(settings),
  notFound: ['NotFoundException'],
  transient: [
    API_BUSY,
    {
      // At two a minute, a line of APIs outlasts the usual patience with throttling.
      operation: /^(Create|Delete)RestApi$/,
      code: 'TooManyRequestsException',
      cause: 'busy',
      waitingFor: "API Gateway's limit on creating and deleting APIs",
      lastsAtMost: 20 * MINUTE,
    },
    {
      // A stage's template need not depend on the account's settings.
      operation: /^UpdateStage$/,
      code: 'BadRequestException',
      message: NO_LOG_ROLE,
      cause: 'busy',
      waitingFor: "the account's role for API Gateway logs",
      lastsAtMost: 1.5 * MINUTE,
    },
    { code: 'BadRequestException', message: /does not have required permissions/, cause: 'iam' },
    { code: 'BadRequestException', message: /ensure that Principals are valid/, cause: 'iam' },
  ],
  rateLimit(request) {
    const pool = quotaName(request);
    const quota = own(QUOTAS, pool);
    return quota ? { pool, ...quota } : { pool: 'all', perSecond: 10, burst: 40 };
  },
  locks(request) {
    // These go one by one, so that one throttled call slows the rest before they are sent.
    if (/^(CreateRestApi|DeleteRestApi|UpdateAccount)$/.test(request.operation)) return quotaName(request);
    const { restApiId, usagePlanId, resourceArn } = request.input;
    if (typeof resourceArn === 'string') return /::\/\w+\/([^/]+)/.exec(resourceArn)?.[1];
    return stringsIn([restApiId, usagePlanId])[0];
  },
};

import { ElasticsearchServiceClient } from '@aws-sdk/client-elasticsearch-service';
import { MINUTE } from '../../core/clock.ts';
import type { Service } from '../service.ts';

const ROLE_NOT_USABLE = /Error setting policy|Authentication error|must be allowed to use the passed role|passed role/i;

export const elasticsearch: Service = {
  name: 'Elasticsearch Service',
  createClient: (settings) => new ElasticsearchServiceClient(settings),
  notFound: ['ResourceNotFoundException'],
  transient: [
    { code: 'InvalidTypeException', message: ROLE_NOT_USABLE, cause: 'iam' },
    { code: 'ValidationException', message: ROLE_NOT_USABLE, cause: 'iam' },
    {
      // The first attempt in an account makes the role, and is refused.
      code: 'ValidationException',
      message: /enable a service-linked role/,
      cause: 'busy',
      waitingFor: "the service's own role",
      lastsAtMost: 2 * MINUTE,
    },
    {
      code: 'ValidationException',
      message: /Resource Access Policy specified for the CloudWatch Logs log group/,
      cause: 'busy',
      waitingFor: "the log group's resource policy",
      lastsAtMost: MINUTE,
    },
  ],
  rateLimit: ({ writes }) => (writes ? { pool: 'writes', perSecond: 2, burst: 10 } : { pool: 'reads', perSecond: 20 }),
  locks: ({ input: { DomainName } }) => (typeof DomainName === 'string' ? DomainName : undefined),
};

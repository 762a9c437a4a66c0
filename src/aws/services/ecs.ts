import { ECSClient } from '@aws-sdk/client-ecs';
import { MINUTE } from '../../core/clock.ts';
import type { RateLimit, Service, TransientError } from '../service.ts';

const busy = (
  refusal: Pick<TransientError, 'operation' | 'code' | 'message'>,
  waitingFor: string,
  minutes: number,
): TransientError => ({ ...refusal, cause: 'busy', waitingFor, lastsAtMost: minutes * MINUTE });

const invalid = (message: RegExp) => ({ code: 'InvalidParameterException', message });

/** ECS shares a quota among the operations of one category. The first match counts. */
const QUOTAS: readonly (readonly [operations: RegExp, limit: RateLimit])[] = [
  [/^(Describe|List)Clusters$/, { pool: 'cluster reads', perSecond: 20, burst: 50 }],
  [/Cluster/, { pool: 'cluster writes', perSecond: 1, burst: 20 }],
  [/^(Describe|List)TaskDefinition/, { pool: 'task definition reads', perSecond: 20, burst: 50 }],
  [/TaskDefinition/, { pool: 'task definition writes', perSecond: 1, burst: 20 }],
  [/^(Describe|List)Services$/, { pool: 'service reads', perSecond: 20, burst: 100 }],
  [/^(Describe|List)Service(Deployments|Revisions)$/, { pool: 'deployment reads', perSecond: 20, burst: 50 }],
  [/^(Create|Update|Delete)Service$/, { pool: 'service writes', perSecond: 5, burst: 50 }],
  [/^(Describe|List)Tasks$/, { pool: 'task reads', perSecond: 20, burst: 100 }],
  [/^(Tag|Untag)Resource$/, { pool: 'tag writes', perSecond: 10, burst: 20 }],
];

export const ecs: Service = {
  name: 'ECS',
  createClient: (settings) => new ECSClient(settings),
  notFound: ['ClusterNotFoundException', 'ServiceNotFoundException'],
  transient: [
    // ECS makes this role itself, on first use in an account.
    busy(invalid(/Unable to assume the service linked role/), "ECS's service-linked role", 2),
    busy(invalid(/does not have an associated load balancer/), 'the target group to be attached', 1),
    busy(invalid(/still Draining/i), 'the earlier service of this name to drain', 15),
    busy(invalid(/not in an ACTIVE state|cluster is in a busy state/i), 'the cluster to allow the change', 2),
    { ...invalid(/Unable to assume role|verify that the ECS service role being passed/), cause: 'iam' },
    busy({ code: 'ClientException', message: /Too many concurrent attempts/ }, 'another revision of the family', 1),
    busy({ code: 'UpdateInProgressException' }, 'another change to the cluster', 10),
    busy({ code: 'ClusterContainsServicesException' }, "the cluster's services to go", 2),
    busy({ code: 'ClusterContainsTasksException' }, "the cluster's tasks to stop", 10),
    busy({ code: 'ClusterContainsContainerInstancesException' }, "the cluster's instances to leave", 10),
    busy(
      { operation: /^PutClusterCapacityProviders$/, code: 'ResourceInUseException' },
      'tasks to leave the capacity provider',
      10,
    ),
  ],
  rateLimit: ({ operation }) => QUOTAS.find(([operations]) => operations.test(operation))?.[1],
  locks: ({ operation, input }) =>
    operation === 'RegisterTaskDefinition' && typeof input.family === 'string' ? input.family : undefined,
};

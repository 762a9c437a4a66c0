import { ServiceDiscoveryClient } from '@aws-sdk/client-servicediscovery';
import { MINUTE } from '../../core/clock.ts';
import type { Service } from '../service.ts';

export const cloudMap: Service = {
  name: 'Cloud Map',
  createClient: (settings) => new ServiceDiscoveryClient(settings),
  notFound: ['InstanceNotFound', 'NamespaceNotFound', 'ResourceNotFoundException', 'ServiceNotFound'],
  transient: [
    { code: 'DuplicateRequest', cause: 'busy', waitingFor: 'an earlier operation to end', lastsAtMost: 5 * MINUTE },
    // ECS removes its instances and Service Connect services minutes after its own service has gone.
    {
      operation: /^Delete(Service|Namespace)$/,
      code: 'ResourceInUse',
      cause: 'busy',
      waitingFor: 'what is registered in it to go',
      lastsAtMost: 10 * MINUTE,
    },
  ],
};

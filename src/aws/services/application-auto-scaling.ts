import { ApplicationAutoScalingClient } from '@aws-sdk/client-application-auto-scaling';
import { MINUTE } from '../../core/clock.ts';
import type { Service } from '../service.ts';

export const applicationAutoScaling: Service = {
  name: 'Application Auto Scaling',
  createClient: (settings) => new ApplicationAutoScalingClient(settings),
  notFound: ['ObjectNotFoundException'],
  transient: [
    {
      code: 'ConcurrentUpdateException',
      cause: 'busy',
      waitingFor: 'another change to the scaling settings',
      lastsAtMost: 2 * MINUTE,
    },
    {
      // The first target of a service in an account makes the role.
      code: 'ValidationException',
      message: /Unable to assume IAM role/,
      cause: 'busy',
      waitingFor: "auto scaling's own role to be usable",
      lastsAtMost: MINUTE,
    },
  ],
};

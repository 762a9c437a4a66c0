import { AutoScalingClient } from '@aws-sdk/client-auto-scaling';
import { MINUTE, SECOND } from '../../core/clock.ts';
import type { Service, TransientError } from '../service.ts';

const busy = (code: string, waitingFor: string, lastsAtMost: number): TransientError => ({
  code,
  cause: 'busy',
  waitingFor,
  lastsAtMost,
});

export const autoScaling: Service = {
  name: 'Auto Scaling',
  createClient: (settings) => new AutoScalingClient(settings),
  // "No such thing" is a ValidationError, like any bad request.
  notFound: [],
  transient: [
    { code: 'ValidationError', message: /Invalid IAM ?Instance ?Profile/i, cause: 'iam' },
    { code: 'ValidationError', message: /Unable to publish test message/i, cause: 'iam' },
    {
      ...busy('ValidationError', 'EC2 to show what was just created', 15 * SECOND),
      operation: /^(Create|Update)/,
      message: /(security group|subnet|launch template).* does not exist/i,
    },
    busy('ServiceLinkedRoleFailure', "Auto Scaling's own role to be usable", MINUTE),
    busy('ScalingActivityInProgressFault', 'a scaling activity to end', 10 * MINUTE),
    {
      ...busy('ResourceInUseFault', 'its group to let go of it', MINUTE),
      operation: /^DeleteLaunchConfiguration$/,
    },
  ],
  // Overlapping writes to a group get ResourceContention.
  locks: ({ input }) => (typeof input.AutoScalingGroupName === 'string' ? input.AutoScalingGroupName : undefined),
};

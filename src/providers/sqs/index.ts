import { queuePolicy } from './queue-policy.ts';
import { queue } from './queue.ts';

export const providers = [queue, queuePolicy];

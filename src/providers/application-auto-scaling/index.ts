import { scalableTarget } from './scalable-target.ts';
import { scalingPolicy } from './scaling-policy.ts';

export const providers = [scalableTarget, scalingPolicy];

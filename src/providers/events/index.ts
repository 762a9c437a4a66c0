import { eventBusPolicy } from './event-bus-policy.ts';
import { eventBus } from './event-bus.ts';
import { rule } from './rule.ts';

export const providers = [eventBus, eventBusPolicy, rule];

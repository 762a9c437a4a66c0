import { waitConditionHandle } from './wait-condition-handle.ts';
import { waitCondition } from './wait-condition.ts';

export const providers = [waitCondition, waitConditionHandle];

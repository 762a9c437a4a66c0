import { eventSourceMapping } from './event-source-mapping.ts';
import { lambdaFunction } from './function.ts';
import { permission } from './permission.ts';

export const providers = [lambdaFunction, permission, eventSourceMapping];

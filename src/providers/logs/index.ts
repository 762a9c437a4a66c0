import { logGroup } from './log-group.ts';

export const providers = [logGroup];

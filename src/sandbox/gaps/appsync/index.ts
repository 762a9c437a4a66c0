import type { Gaps } from '../gap.ts';
import { apiGaps } from './apis.ts';
import { keyGaps } from './keys.ts';

export const appSyncGaps: Gaps[] = [apiGaps, keyGaps];

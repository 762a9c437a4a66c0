import type { Gaps } from '../gap.ts';
import { alarmGaps } from './alarms.ts';
import { tagGaps } from './tags.ts';

// Tags come first: they must see the calls that the alarms' fixes answer.
export const cloudWatchGaps: Gaps[] = [tagGaps, alarmGaps];

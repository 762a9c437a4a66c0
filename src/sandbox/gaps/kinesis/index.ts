import type { Gaps } from '../gap.ts';
import { consumerGaps } from './consumers.ts';
import { streamGaps } from './streams.ts';
import { tagGaps } from './tags.ts';

// Tags come before consumers, whose ARNs they must see complete.
export const kinesisGaps: Gaps[] = [streamGaps, tagGaps, consumerGaps];

import { resourcePolicy } from './resource-policy.ts';
import { rotationSchedule } from './rotation-schedule.ts';
import { secret } from './secret.ts';
import { targetAttachment } from './target-attachment.ts';

export const providers = [secret, resourcePolicy, rotationSchedule, targetAttachment];

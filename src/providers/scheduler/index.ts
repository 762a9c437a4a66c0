import { scheduleGroup } from './schedule-group.ts';
import { schedule } from './schedule.ts';

export const providers = [schedule, scheduleGroup];

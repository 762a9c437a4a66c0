import { alarm } from './alarm.ts';
import { compositeAlarm } from './composite-alarm.ts';
import { dashboard } from './dashboard.ts';

export const providers = [alarm, compositeAlarm, dashboard];

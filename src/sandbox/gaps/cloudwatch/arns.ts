import { arnOf, environmentOf } from '../../../core/environment.ts';
import type { GapCall } from '../gap.ts';

export type Caller = Pick<GapCall, 'region' | 'account'>;

export const alarmArn = async ({ region, account }: Caller, name: string | undefined) =>
  arnOf(environmentOf(await account(), region), 'cloudwatch', `alarm:${name}`);

export const dashboardArn = async ({ region, account }: Caller, name: string | undefined) =>
  arnOf({ ...environmentOf(await account(), region), region: '' }, 'cloudwatch', `dashboard/${name}`);

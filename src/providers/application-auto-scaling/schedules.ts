import {
  DeleteScheduledActionCommand,
  DescribeScheduledActionsCommand,
  PutScheduledActionCommand,
  type PutScheduledActionRequest,
  PutScheduledActionRequest$,
  ScheduledAction$,
} from '@aws-sdk/client-application-auto-scaling';
import type { Aws } from '../../aws/aws.ts';
import { applicationAutoScaling } from '../../aws/services/application-auto-scaling.ts';
import type {
  ScalableTarget,
  ScalableTarget_ScheduledAction as Action,
} from '../../schema/generated/aws-applicationautoscaling.ts';
import { fromApi, toApi } from '../parts/casing.ts';
import { facetsOf } from '../parts/facets.ts';
import { dropsAny, pick } from '../parts/shapes.ts';
import type { Existing } from '../provider.ts';
import { type Address, addressOf } from './targets.ts';

const SHOWN = ['ScheduledActionName', 'Schedule', 'Timezone', 'StartTime', 'EndTime', 'ScalableTargetAction'] as const;

const remove = ({ ScheduledActionName }: Action, { aws, id }: Existing<ScalableTarget>) =>
  aws.sendIfExists(applicationAutoScaling, new DeleteScheduledActionCommand({ ...addressOf(id), ScheduledActionName }));

/** A put clears the start and end that it is not given, and keeps the rest. */
const losesASetting = (was: Action, action: Action) =>
  dropsAny(was, action, ['Timezone']) ||
  dropsAny(was.ScalableTargetAction ?? {}, action.ScalableTargetAction ?? {}, ['MinCapacity', 'MaxCapacity']);

export const schedules = facetsOf<ScalableTarget>().members('ScheduledActions', {
  key: (action) => action.ScheduledActionName,
  remove,
  async put(action, change) {
    const input = toApi<PutScheduledActionRequest>(PutScheduledActionRequest$, { ...action, ...addressOf(change.id) });
    const was = change.previous.ScheduledActions?.find((old) => old.ScheduledActionName === action.ScheduledActionName);
    if (was && losesASetting(was, action)) await remove(was, change);
    await change.aws.send(applicationAutoScaling, new PutScheduledActionCommand(input));
  },
});

export async function schedulesOf(aws: Aws, address: Address): Promise<Action[]> {
  const live = await aws.all(
    applicationAutoScaling,
    (NextToken) => new DescribeScheduledActionsCommand({ ...address, NextToken }),
    (page) => [page.ScheduledActions, page.NextToken],
  );
  return live.map((action) => fromApi<Action>(ScheduledAction$, pick(action, SHOWN)));
}

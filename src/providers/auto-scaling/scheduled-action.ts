import {
  DeleteScheduledActionCommand,
  DescribeScheduledActionsCommand,
  type DescribeScheduledActionsType,
  PutScheduledUpdateGroupActionCommand,
  type PutScheduledUpdateGroupActionType,
  PutScheduledUpdateGroupActionType$,
  ScheduledUpdateGroupAction$,
} from '@aws-sdk/client-auto-scaling';
import type { Aws } from '../../aws/aws.ts';
import { autoScaling } from '../../aws/services/auto-scaling.ts';
import type { ScheduledAction, ScheduledActionAttribute } from '../../schema/generated/aws-autoscaling.ts';
import { defineProvider } from '../define.ts';
import { fromApi, toApi } from '../parts/casing.ts';
import { facetsOf } from '../parts/facets.ts';
import { dropsAny, pick } from '../parts/shapes.ts';
import { NAMES, unlessGone } from './groups.ts';

const SETTINGS = ['MinSize', 'MaxSize', 'DesiredCapacity', 'Recurrence', 'TimeZone', 'StartTime', 'EndTime'] as const;

const identify = (group = '', name = '') => ({
  id: `${name}|${group}`,
  ref: name,
  attributes: { ScheduledActionName: name },
});

function placeOf(id: string) {
  const bar = id.indexOf('|');
  return { ScheduledActionName: id.slice(0, bar), AutoScalingGroupName: id.slice(bar + 1) };
}

const describe = (aws: Aws, query: DescribeScheduledActionsType) =>
  aws.all(
    autoScaling,
    (NextToken) => new DescribeScheduledActionsCommand({ ...query, NextToken }),
    (page) => [page.ScheduledUpdateGroupActions, page.NextToken],
  );

async function observe(aws: Aws, id: string) {
  const { AutoScalingGroupName, ScheduledActionName } = placeOf(id);
  const query = { AutoScalingGroupName, ScheduledActionNames: [ScheduledActionName] };
  const [live] = (await unlessGone(describe(aws, query))) ?? [];
  if (!live) return undefined;
  const shown = pick(live, ['AutoScalingGroupName', ...SETTINGS]);
  return {
    ...identify(AutoScalingGroupName, ScheduledActionName),
    properties: fromApi<ScheduledAction>(ScheduledUpdateGroupAction$, shown),
  };
}

const putCommand = (id: string, properties: ScheduledAction) =>
  new PutScheduledUpdateGroupActionCommand(
    toApi<PutScheduledUpdateGroupActionType>(PutScheduledUpdateGroupActionType$, { ...properties, ...placeOf(id) }),
  );

async function remove({ aws, id }: { aws: Aws; id: string }) {
  await unlessGone(aws.send(autoScaling, new DeleteScheduledActionCommand(placeOf(id))));
}

export const scheduledAction = defineProvider<ScheduledAction, ScheduledActionAttribute>({
  type: 'AWS::AutoScaling::ScheduledAction',
  identity: { by: 'assignment', repeats: 'safely', generated: NAMES },
  ref: 'accepted',
  attributes: { ScheduledActionName: { from: 'accepted' } },
  createdWith: ['AutoScalingGroupName', ...SETTINGS],
  facets: [
    facetsOf<ScheduledAction>().together(SETTINGS, async (change) => {
      const put = putCommand(change.id, change.properties);
      // No value clears a setting.
      if (dropsAny(change.previous, change.properties, SETTINGS)) await remove(change);
      await change.aws.send(autoScaling, put);
    }),
  ],

  async create({ aws, name, properties }) {
    const made = identify(properties.AutoScalingGroupName, name);
    await aws.send(autoScaling, putCommand(made.id, properties));
    return made;
  },

  read: ({ aws, id }) => observe(aws, id),
  find: ({ aws, name, properties }) => observe(aws, identify(properties.AutoScalingGroupName, name).id),
  list: async ({ aws }) =>
    (await describe(aws, {})).map((action) => identify(action.AutoScalingGroupName, action.ScheduledActionName).id),
  delete: remove,
});

import {
  CreateScheduleCommand,
  CreateScheduleInput$,
  DeleteScheduleCommand,
  GetScheduleCommand,
  GetScheduleOutput$,
  ListSchedulesCommand,
  UpdateScheduleCommand,
  UpdateScheduleInput$,
} from '@aws-sdk/client-scheduler';
import { scheduler } from '../../aws/services/scheduler.ts';
import { arnOf } from '../../core/environment.ts';
import type { Schedule, ScheduleAttribute } from '../../schema/generated/aws-scheduler.ts';
import { defineProvider } from '../define.ts';
import { fromApi, toApi } from '../parts/casing.ts';
import { facetsOf } from '../parts/facets.ts';
import { pick } from '../parts/shapes.ts';
import type { Context, Existing, Physical } from '../provider.ts';

const DEFAULT_GROUP = 'default';
const SETTINGS = [
  'Description',
  'EndDate',
  'FlexibleTimeWindow',
  'KmsKeyArn',
  'ScheduleExpression',
  'ScheduleExpressionTimezone',
  'StartDate',
  'State',
  'Target',
] as const;

/** Cloud Control knows only the default group. Elsewhere the id holds the group, since names repeat between groups. */
function identify({ environment }: Context, Name: string, group = DEFAULT_GROUP): Physical<ScheduleAttribute> {
  const Arn = arnOf(environment, 'scheduler', `schedule/${group}/${Name}`);
  return { id: group === DEFAULT_GROUP ? Name : `${group}/${Name}`, ref: Name, attributes: { Arn } };
}

function addressOf({ id, properties }: Existing<Schedule>) {
  const [Name = id, GroupName = properties.GroupName] = id.split('/').reverse();
  return { Name, GroupName };
}

/** A live time in the template's spelling, if both mean the same moment. */
const asWritten = (live: string | undefined, written: string | undefined) =>
  live && written && Date.parse(live) === Date.parse(written) ? written : live;

const settings = facetsOf<Schedule>().together(SETTINGS, async (change) => {
  const request = { ...pick(change.properties, SETTINGS), ...addressOf(change) };
  await change.aws.send(scheduler, new UpdateScheduleCommand(toApi(UpdateScheduleInput$, request)));
});

export const schedule = defineProvider<Schedule, ScheduleAttribute>({
  type: 'AWS::Scheduler::Schedule',
  identity: { by: 'name', property: 'Name', generated: { maxLength: 64 }, within: ['GroupName'] },
  ref: 'accepted',
  attributes: { Arn: { from: 'accepted' } },
  replacedBy: ['GroupName'],
  defaults: { GroupName: DEFAULT_GROUP },
  // A rate schedule fires as soon as it exists.
  needsReady: true,
  runsCode: 'at-once',
  createdWith: ['Name', 'GroupName', ...SETTINGS],
  facets: [settings],

  async create(creation) {
    const { aws, name, token, properties } = creation;
    const request = { ...pick(properties, ['GroupName', ...SETTINGS]), Name: name, ClientToken: token };
    await aws.send(scheduler, new CreateScheduleCommand(toApi(CreateScheduleInput$, request)));
    return identify(creation, name, properties.GroupName);
  },

  async read(resource) {
    const { aws, properties } = resource;
    const { Name, GroupName } = addressOf(resource);
    const answer = await aws.sendIfExists(scheduler, new GetScheduleCommand({ Name, GroupName }));
    if (!answer) return undefined;
    const live = fromApi<Schedule>(GetScheduleOutput$, answer);
    return {
      ...identify(resource, Name, GroupName),
      properties: {
        ...pick(live, ['Name', 'GroupName', ...SETTINGS]),
        StartDate: asWritten(live.StartDate, properties.StartDate),
        EndDate: asWritten(live.EndDate, properties.EndDate),
      },
    };
  },

  async find(creation) {
    const { aws, name: Name, properties } = creation;
    const live = await aws.sendIfExists(scheduler, new GetScheduleCommand({ Name, GroupName: properties.GroupName }));
    return live && identify(creation, Name, properties.GroupName);
  },

  list: (context) =>
    context.aws.all(
      scheduler,
      (NextToken) => new ListSchedulesCommand({ NextToken, MaxResults: 100 }),
      (page) => [
        page.Schedules?.map(({ Name = '', GroupName }) => identify(context, Name, GroupName).id),
        page.NextToken,
      ],
    ),

  async delete(resource) {
    await resource.aws.sendIfExists(scheduler, new DeleteScheduleCommand(addressOf(resource)));
  },
});

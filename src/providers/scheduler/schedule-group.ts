import {
  CreateScheduleGroupCommand,
  DeleteScheduleGroupCommand,
  GetScheduleGroupCommand,
  type GetScheduleGroupOutput,
  ListScheduleGroupsCommand,
  ListTagsForResourceCommand,
  TagResourceCommand,
  UntagResourceCommand,
} from '@aws-sdk/client-scheduler';
import type { Aws } from '../../aws/aws.ts';
import { scheduler } from '../../aws/services/scheduler.ts';
import { SECOND } from '../../core/clock.ts';
import { arnOf } from '../../core/environment.ts';
import type { ScheduleGroup, ScheduleGroupAttribute } from '../../schema/generated/aws-scheduler.ts';
import { defineProvider } from '../define.ts';
import { unlessEmpty } from '../parts/shapes.ts';
import { tagList, tagsFacet, usersTags } from '../parts/tags.ts';
import type { Context, Physical } from '../provider.ts';

const groupArn = ({ environment }: Context, name: string) => arnOf(environment, 'scheduler', `schedule-group/${name}`);

function identify(context: Context, name: string, live?: GetScheduleGroupOutput): Physical<ScheduleGroupAttribute> {
  const shown = live && {
    State: live.State,
    CreationDate: live.CreationDate?.toISOString(),
    LastModificationDate: live.LastModificationDate?.toISOString(),
  };
  return { id: name, ref: name, attributes: { Arn: groupArn(context, name), ...shown } };
}

const getGroup = (aws: Aws, Name: string) => aws.sendIfExists(scheduler, new GetScheduleGroupCommand({ Name }));

/** A group holds its name until Scheduler has deleted its schedules. */
async function groupGone(aws: Aws, name: string): Promise<undefined> {
  const wait = { waitingFor: 'the schedule group to go', expected: 30 * SECOND };
  await aws.until(wait, async () => !(await getGroup(aws, name)));
}

const tags = tagsFacet<ScheduleGroup>({
  add: (Tags, change) =>
    change.aws.send(scheduler, new TagResourceCommand({ ResourceArn: groupArn(change, change.id), Tags })),
  remove: (TagKeys, change) =>
    change.aws.send(scheduler, new UntagResourceCommand({ ResourceArn: groupArn(change, change.id), TagKeys })),
});

export const scheduleGroup = defineProvider<ScheduleGroup, ScheduleGroupAttribute>({
  type: 'AWS::Scheduler::ScheduleGroup',
  identity: { by: 'name', property: 'Name', generated: { maxLength: 64 } },
  ref: 'accepted',
  attributes: {
    Arn: { from: 'accepted' },
    State: { from: 'ready' },
    CreationDate: { from: 'ready' },
    LastModificationDate: { from: 'ready', changesWith: ['Tags'] },
  },
  createdWith: ['Name', 'Tags'],
  facets: [tags],

  async create(creation) {
    const { aws, name: Name, token: ClientToken, properties } = creation;
    const Tags = unlessEmpty(tagList(properties.Tags));
    await aws.send(scheduler, new CreateScheduleGroupCommand({ Name, Tags, ClientToken }));
    return identify(creation, Name);
  },

  async settle(resource) {
    const live = await resource.aws.send(scheduler, new GetScheduleGroupCommand({ Name: resource.id }));
    return identify(resource, resource.id, live).attributes;
  },

  async read(resource) {
    const { aws, id } = resource;
    const live = await getGroup(aws, id);
    if (!live || live.State === 'DELETING') return undefined;
    const { Tags } = await aws.send(scheduler, new ListTagsForResourceCommand({ ResourceArn: live.Arn }));
    return { ...identify(resource, id, live), properties: { Name: id, Tags: usersTags(Tags) } };
  },

  async find(creation) {
    const { aws, name } = creation;
    const live = await getGroup(aws, name);
    return live?.State === 'DELETING' ? groupGone(aws, name) : live && identify(creation, name, live);
  },

  list: ({ aws }) =>
    aws.all(
      scheduler,
      (NextToken) => new ListScheduleGroupsCommand({ NextToken, MaxResults: 100 }),
      (page) => [page.ScheduleGroups?.flatMap(({ Name }) => Name ?? []), page.NextToken],
    ),

  async delete({ aws, id }) {
    const live = await getGroup(aws, id);
    if (!live) return;
    if (live.State !== 'DELETING') await aws.sendIfExists(scheduler, new DeleteScheduleGroupCommand({ Name: id }));
    await groupGone(aws, id);
  },
});

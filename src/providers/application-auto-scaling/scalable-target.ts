import {
  DeregisterScalableTargetCommand,
  ListTagsForResourceCommand,
  RegisterScalableTargetCommand,
  TagResourceCommand,
  UntagResourceCommand,
} from '@aws-sdk/client-application-auto-scaling';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { applicationAutoScaling } from '../../aws/services/application-auto-scaling.ts';
import type { ScalableTarget, ScalableTargetAttribute } from '../../schema/generated/aws-applicationautoscaling.ts';
import { defineProvider } from '../define.ts';
import { facetsOf, KEEP } from '../parts/facets.ts';
import { pick, unlessEmpty } from '../parts/shapes.ts';
import { tagMap, tagsFacet, usersTags } from '../parts/tags.ts';
import type { Existing } from '../provider.ts';
import { schedules, schedulesOf } from './schedules.ts';
import {
  ADDRESS,
  type Address,
  addressOf,
  describeTargets,
  inEveryNamespace,
  liveTarget,
  targetId,
} from './targets.ts';

const SETTINGS = ['MinCapacity', 'MaxCapacity', 'RoleARN', 'SuspendedState'] as const;
const NOT_SUSPENDED = {
  DynamicScalingInSuspended: false,
  DynamicScalingOutSuspended: false,
  ScheduledScalingSuspended: false,
};

const identify = (id: string) => ({ id, ref: id, attributes: { Id: id } });

const arnOf = async ({ aws, id }: Existing<ScalableTarget>) =>
  present((await liveTarget(aws, addressOf(id)))?.ScalableTargetARN, 'the scalable target');

/** A table's name can be used before the table can. Other resources, such as a service that is rolling out, need no wait. */
async function untilScalable(aws: Aws, { ServiceNamespace, ResourceId }: Address): Promise<void> {
  const table = ServiceNamespace === 'dynamodb' ? /^table\/([^/]+)/.exec(ResourceId)?.[1] : undefined;
  if (table === undefined) return;
  const { healthyTable, TABLE_CHANGE } = await import('../dynamodb/status.ts');
  await aws.until(TABLE_CHANGE, async () => (await healthyTable(aws, table)).TableStatus !== 'CREATING');
}

const settings = facetsOf<ScalableTarget>().merged(
  { MinCapacity: KEEP, MaxCapacity: KEEP, RoleARN: KEEP, SuspendedState: NOT_SUSPENDED },
  async (patch, { aws, id }) => {
    const SuspendedState = patch.SuspendedState && { ...NOT_SUSPENDED, ...patch.SuspendedState };
    const input = { ...addressOf(id), ...patch, SuspendedState };
    await aws.send(applicationAutoScaling, new RegisterScalableTargetCommand(input));
  },
);

const tags = tagsFacet<ScalableTarget>({
  async add(added, change) {
    const input = { ResourceARN: await arnOf(change), Tags: tagMap(added) };
    await change.aws.send(applicationAutoScaling, new TagResourceCommand(input));
  },
  async remove(TagKeys, change) {
    const input = { ResourceARN: await arnOf(change), TagKeys };
    await change.aws.send(applicationAutoScaling, new UntagResourceCommand(input));
  },
});

export const scalableTarget = defineProvider<ScalableTarget, ScalableTargetAttribute>({
  type: 'AWS::ApplicationAutoScaling::ScalableTarget',
  identity: { by: 'place', within: ADDRESS },
  ref: 'accepted',
  attributes: { Id: { from: 'accepted' } },
  createdWith: [...ADDRESS, ...SETTINGS, 'Tags'],
  facets: [settings, schedules, tags],

  async create({ aws, properties }) {
    const id = targetId(properties);
    const input = { ...addressOf(id), ...pick(properties, SETTINGS), Tags: unlessEmpty(tagMap(properties.Tags)) };
    await untilScalable(aws, input);
    await aws.send(applicationAutoScaling, new RegisterScalableTargetCommand(input));
    return identify(id);
  },

  async read({ aws, id }) {
    const live = await liveTarget(aws, addressOf(id));
    if (!live) return undefined;
    const listTags = new ListTagsForResourceCommand({ ResourceARN: live.ScalableTargetARN });
    const properties = {
      ...pick(live, [...ADDRESS, ...SETTINGS]),
      ScheduledActions: unlessEmpty(await schedulesOf(aws, addressOf(id))),
      Tags: usersTags((await aws.send(applicationAutoScaling, listTags)).Tags),
    };
    return { ...identify(id), properties };
  },

  async find({ aws, properties }) {
    const id = targetId(properties);
    return (await liveTarget(aws, addressOf(id))) && identify(id);
  },

  list: async ({ aws }) =>
    (await inEveryNamespace((ServiceNamespace) => describeTargets(aws, { ServiceNamespace }))).map(targetId),

  async delete({ aws, id }) {
    await aws.sendIfExists(applicationAutoScaling, new DeregisterScalableTargetCommand(addressOf(id)));
  },
});

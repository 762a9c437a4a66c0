import {
  CreateEventBusCommand,
  DeleteEventBusCommand,
  DescribeEventBusCommand,
  PutPermissionCommand,
  RemovePermissionCommand,
  UpdateEventBusCommand,
} from '@aws-sdk/client-eventbridge';
import { events } from '../../aws/services/events.ts';
import { arnOf } from '../../core/environment.ts';
import type { EventBus, EventBusAttribute } from '../../schema/generated/aws-events.ts';
import { defineProvider } from '../define.ts';
import { facetsOf } from '../parts/facets.ts';
import { keysOf, loosely, parsed, pick, text, unlessEmpty } from '../parts/shapes.ts';
import { tagList } from '../parts/tags.ts';
import type { Context, Physical } from '../provider.ts';
import { busNames, readTags, tagsOn } from './shared.ts';

const RESETS = {
  DeadLetterConfig: {},
  Description: '',
  KmsKeyIdentifier: '',
  LogConfig: { IncludeDetail: 'NONE', Level: 'OFF' },
};
const SETTINGS = keysOf(RESETS);

const busArn = ({ environment }: Context, name: string) => arnOf(environment, 'events', `event-bus/${name}`);

function identify(context: Context, Name: string, Policy?: string): Physical<EventBusAttribute> {
  return { id: Name, ref: Name, attributes: { Arn: busArn(context, Name), Name, Policy } };
}

// UpdateEventBus may erase what it is not given, so the unchanged settings go along.
const settings = facetsOf<EventBus>().merged(RESETS, async (patch, { aws, id, properties }) => {
  const all = { ...pick(properties, SETTINGS), ...patch };
  const LogConfig = all.LogConfig && { ...RESETS.LogConfig, ...all.LogConfig };
  await aws.send(events, new UpdateEventBusCommand(loosely({ ...all, LogConfig, Name: id })));
});

const policy = facetsOf<EventBus>().together(['Policy'], async ({ aws, id, properties: { Policy } }) => {
  if (!Policy) {
    await aws.sendIfExists(events, new RemovePermissionCommand({ EventBusName: id, RemoveAllPermissions: true }));
    return { attributes: { Policy: undefined } };
  }
  await aws.send(events, new PutPermissionCommand({ EventBusName: id, Policy: text(Policy) }));
  // The attribute is the policy as EventBridge has rewritten it.
  return { attributes: { Policy: (await aws.send(events, new DescribeEventBusCommand({ Name: id }))).Policy } };
});

export const eventBus = defineProvider<EventBus, EventBusAttribute>({
  type: 'AWS::Events::EventBus',
  identity: { by: 'name', property: 'Name' },
  ref: 'accepted',
  attributes: {
    Arn: { from: 'accepted' },
    Name: { from: 'accepted' },
    Policy: { from: 'ready', changesWith: ['Policy'] },
  },
  createdWith: ['Name', 'EventSourceName', 'Tags', ...SETTINGS],
  facets: [settings, policy, tagsOn((change) => busArn(change, change.id))],

  async create(creation) {
    const { aws, name, properties } = creation;
    const given = pick(properties, ['EventSourceName', ...SETTINGS]);
    const Tags = unlessEmpty(tagList(properties.Tags));
    await aws.send(events, new CreateEventBusCommand(loosely({ ...given, Name: name, Tags })));
    return identify(creation, name);
  },

  async read(resource) {
    const { aws, id } = resource;
    const live = await aws.sendIfExists(events, new DescribeEventBusCommand({ Name: id }));
    if (!live) return undefined;
    const Tags = await readTags(aws, busArn(resource, id));
    // A partner's bus bears the name of its source, and no other bus has a slash in its name.
    const EventSourceName = id.includes('/') ? id : undefined;
    return {
      ...identify(resource, id, live.Policy),
      properties: { ...pick(live, SETTINGS), EventSourceName, Name: id, Policy: parsed(live.Policy), Tags },
    };
  },

  async find(creation) {
    const live = await creation.aws.sendIfExists(events, new DescribeEventBusCommand({ Name: creation.name }));
    return live && identify(creation, creation.name, live.Policy);
  },

  list: ({ aws }) => busNames(aws),

  async delete({ aws, id }) {
    await aws.sendIfExists(events, new DeleteEventBusCommand({ Name: id }));
  },
});

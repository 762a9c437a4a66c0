import {
  CreateEventSourceMappingCommand,
  DeleteEventSourceMappingCommand,
  type EventSourceMappingConfiguration as LiveMapping,
  GetEventSourceMappingCommand,
  ListEventSourceMappingsCommand,
  type ListEventSourceMappingsRequest,
  ListTagsCommand,
  UpdateEventSourceMappingCommand,
} from '@aws-sdk/client-lambda';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { lambda } from '../../aws/services/lambda.ts';
import { SECOND } from '../../core/clock.ts';
import { arnOf, type Environment } from '../../core/environment.ts';
import { CrowflyError } from '../../core/errors.ts';
import { sameJson } from '../../core/json.ts';
import type {
  EventSourceMapping as Mapping,
  EventSourceMappingAttribute as Attribute,
} from '../../schema/generated/aws-lambda.ts';
import { defineProvider } from '../define.ts';
import { facetsOf, KEEP } from '../parts/facets.ts';
import { keysOf, loosely, pick, unlessEmpty } from '../parts/shapes.ts';
import { tagMap, usersTags } from '../parts/tags.ts';
import type { Change, Physical } from '../provider.ts';
import { asWritten, functionArn } from './functions.ts';
import { lambdaTags, overResets, withKeyRenamed } from './settings.ts';

const USUAL_WAIT = 10 * SECOND;

const RESETS = {
  BatchSize: 100,
  BisectBatchOnFunctionError: false,
  DestinationConfig: {},
  DocumentDBEventSourceConfig: KEEP,
  Enabled: true,
  FilterCriteria: {},
  FunctionName: KEEP,
  FunctionResponseTypes: [],
  KmsKeyArn: '',
  LoggingConfig: {},
  MaximumBatchingWindowInSeconds: 0,
  MaximumRecordAgeInSeconds: -1,
  MaximumRetryAttempts: -1,
  MetricsConfig: { Metrics: [] },
  ParallelizationFactor: 1,
  ProvisionedPollerConfig: {},
  ScalingConfig: {},
  SourceAccessConfigurations: [],
  TumblingWindowInSeconds: 0,
} satisfies { [Key in keyof Mapping]?: Mapping[Key] | typeof KEEP };

const SENT_AS_WRITTEN = [
  ...keysOf(RESETS),
  'AmazonManagedKafkaEventSourceConfig',
  'EventSourceArn',
  'Queues',
  'SelfManagedKafkaEventSourceConfig',
  'StartingPosition',
  'Topics',
] as const;

const mappingArn = (environment: Environment, id: string) => arnOf(environment, 'lambda', `event-source-mapping:${id}`);
const isSteady = ({ State }: LiveMapping) => State === 'Enabled' || State === 'Disabled';
const lookUp = (aws: Aws, UUID: string) => aws.sendIfExists(lambda, new GetEventSourceMappingCommand({ UUID }));

function identify(environment: Environment, { UUID }: LiveMapping): Physical<Attribute> {
  const id = present(UUID, "the event source mapping's id");
  return { id, ref: id, attributes: { Id: id, EventSourceMappingArn: mappingArn(environment, id) } };
}

async function mappings(aws: Aws, filter: ListEventSourceMappingsRequest): Promise<LiveMapping[]> {
  const all = await aws.all(
    lambda,
    (Marker) => new ListEventSourceMappingsCommand({ ...filter, Marker }),
    (page) => [page.EventSourceMappings, page.NextMarker],
  );
  return all.filter(({ State }) => State !== 'Deleting');
}

function propertiesOf(live: LiveMapping): Partial<Mapping> {
  const { KMSKeyArn, SelfManagedEventSource, StartingPositionTimestamp, State } = live;
  const KafkaBootstrapServers = SelfManagedEventSource?.Endpoints?.KAFKA_BOOTSTRAP_SERVERS;
  return {
    ...pick(live as Partial<Mapping>, SENT_AS_WRITTEN),
    Enabled: State !== 'Disabled' && State !== 'Disabling',
    KmsKeyArn: KMSKeyArn,
    SelfManagedEventSource: KafkaBootstrapServers && { Endpoints: { KafkaBootstrapServers } },
    StartingPositionTimestamp: StartingPositionTimestamp && StartingPositionTimestamp.getTime() / SECOND,
  };
}

/** What a mapping reads. One cluster or broker can feed a function through several mappings. */
function sourceOf(mapping: Partial<Mapping>) {
  const { EventSourceArn, Topics = [], Queues = [], DocumentDBEventSourceConfig: documents } = mapping;
  const servers = mapping.SelfManagedEventSource?.Endpoints?.KafkaBootstrapServers ?? [];
  return [EventSourceArn, Topics, Queues, servers.toSorted(), documents?.DatabaseName, documents?.CollectionName];
}

/** The resets that depend on the kind of source. */
function resetsFor({ properties }: Change<Mapping>) {
  const fromSqs = properties.EventSourceArn?.split(':')[2] === 'sqs';
  const asQueue = properties.SelfManagedKafkaEventSourceConfig?.ConsumptionMode === 'Queue';
  const pollers = { MinimumPollers: fromSqs ? 2 : 1, MaximumPollers: 200 };
  return {
    ...RESETS,
    BatchSize: fromSqs ? 10 : RESETS.BatchSize,
    MaximumRetryAttempts: asQueue ? 0 : RESETS.MaximumRetryAttempts,
    DocumentDBEventSourceConfig: { FullDocument: 'Default' },
    // Left empty, it turns provisioned mode off.
    ProvisionedPollerConfig: unlessEmpty(properties.ProvisionedPollerConfig) ? pollers : {},
  };
}

const settings = facetsOf<Mapping>().merged(RESETS, async (patch, change) => {
  const resets = resetsFor(change);
  for (const name of ['BatchSize', 'MaximumRetryAttempts'] as const) {
    if (name in patch) patch[name] = change.properties[name] ?? resets[name];
  }
  const input = { UUID: change.id, ...withKeyRenamed(overResets(patch, resets)) };
  return { ready: isSteady(await change.aws.send(lambda, new UpdateEventSourceMappingCommand(loosely(input)))) };
});

export const eventSourceMapping = defineProvider<Mapping, Attribute>({
  type: 'AWS::Lambda::EventSourceMapping',
  identity: { by: 'place', within: ['FunctionName'] },
  ref: 'accepted',
  attributes: { Id: { from: 'accepted' }, EventSourceMappingArn: { from: 'accepted' } },
  readyAfter: USUAL_WAIT,
  runsCode: 'at-once',
  servedBy: 'EventSourceArn',
  replacedBy: ['Queues', 'Topics'],
  deleteFirstWhenSame: ['EventSourceArn', 'FunctionName'],
  reading: { chosen: ['BatchSize'] },
  createdWith: [...SENT_AS_WRITTEN, 'SelfManagedEventSource', 'StartingPositionTimestamp', 'Tags'],
  facets: [settings, lambdaTags(({ environment, id }) => mappingArn(environment, id))],

  async create({ aws, environment, properties }) {
    const { SelfManagedEventSource: cluster, StartingPositionTimestamp: start } = properties;
    const input = {
      ...withKeyRenamed(pick(properties, SENT_AS_WRITTEN)),
      SelfManagedEventSource: cluster && {
        Endpoints: { KAFKA_BOOTSTRAP_SERVERS: cluster.Endpoints?.KafkaBootstrapServers },
      },
      StartingPositionTimestamp: start === undefined ? undefined : new Date(start * SECOND),
      Tags: unlessEmpty(tagMap(properties.Tags)),
    };
    const live = await aws.send(lambda, new CreateEventSourceMappingCommand(loosely(input)));
    return { ...identify(environment, live), ready: isSteady(live) };
  },

  async settle({ aws, id, properties }) {
    const live = await aws.until({ waitingFor: 'the event source mapping', expected: USUAL_WAIT }, async () => {
      const now = await aws.send(lambda, new GetEventSourceMappingCommand({ UUID: id }));
      return isSteady(now) && now;
    });
    // A mapping that someone has paused stays paused, and is no failure.
    const problem = live.LastProcessingResult?.startsWith('PROBLEM') ? live.LastProcessingResult : undefined;
    if (live.State === 'Enabled' || properties.Enabled === false || !problem) return;
    throw new CrowflyError({
      code: 'event-source-disabled',
      summary: `Lambda disabled the event source mapping ${id}: ${problem}`,
      next: 'correct what Lambda reports, then deploy again.',
    });
  },

  async read({ aws, environment, id, properties }) {
    const live = await lookUp(aws, id);
    if (!live || live.State === 'Deleting') return undefined;
    const { Tags } = await aws.send(lambda, new ListTagsCommand({ Resource: mappingArn(environment, id) }));
    const FunctionName = live.FunctionArn && asWritten(environment, live.FunctionArn, properties.FunctionName);
    return {
      ...identify(environment, live),
      properties: { ...propertiesOf(live), FunctionName, Tags: usersTags(Tags) },
    };
  },

  async find({ aws, environment, properties }) {
    const { EventSourceArn, FunctionName } = properties;
    const target = functionArn(environment, FunctionName);
    const candidates = await mappings(aws, EventSourceArn ? { EventSourceArn } : { FunctionName });
    const found = candidates.find(
      (live) => live.FunctionArn === target && sameJson(sourceOf(propertiesOf(live)), sourceOf(properties)),
    );
    return found && identify(environment, found);
  },

  list: async ({ aws }) => (await mappings(aws, {})).flatMap(({ UUID }) => UUID ?? []),

  async delete({ aws, id }) {
    if (!(await aws.sendIfExists(lambda, new DeleteEventSourceMappingCommand({ UUID: id })))) return;
    // Until it is gone it keeps its place, and needs its function's role.
    const wait = { waitingFor: 'the event source mapping to be deleted', expected: USUAL_WAIT };
    await aws.until(wait, async () => (await lookUp(aws, id)) === undefined);
  },
});

import { EventBridge } from '@aws-sdk/client-eventbridge';
import { ACCOUNT, ifExists, policy, tags, uniqueName } from '../../support/aws.js';

const arn = (service, resource) => `arn:aws:${service}:us-east-1:${ACCOUNT}:${resource}`;
const role = (name) => `arn:aws:iam::${ACCOUNT}:role/${name}`;
const queues = (...ids) => ids.map((Id) => ({ Id, Arn: arn('sqs', Id) }));

async function givenBus(sandbox) {
  const bus = uniqueName('bus');
  const { EventBusArn } = await sandbox.client(EventBridge).createEventBus({ Name: bus });
  return { bus, busArn: EventBusArn };
}

/** It finds the rule by its Ref, and so checks that too. */
async function observeRule(sandbox, { ref }) {
  const client = sandbox.client(EventBridge);
  const [Name, EventBusName] = ref.split('|').reverse();
  const live = await ifExists(client.describeRule({ Name, EventBusName }));
  if (!live) return undefined;
  return {
    ...live,
    Description: live.Description ?? null,
    RoleArn: live.RoleArn ?? null,
    ScheduleExpression: live.ScheduleExpression ?? null,
    pattern: live.EventPattern ? JSON.parse(live.EventPattern) : null,
    tags: (await client.listTagsForResource({ ResourceARN: live.Arn })).Tags,
    targets: (await client.listTargetsByRule({ Rule: Name, EventBusName })).Targets.map((one) => ({
      Input: null,
      ...one,
    })),
  };
}

async function observeBus(sandbox, { id }) {
  const client = sandbox.client(EventBridge);
  const live = await ifExists(client.describeEventBus({ Name: id }));
  if (!live) return undefined;
  return {
    description: live.Description ?? null,
    key: live.KmsKeyIdentifier ?? null,
    deadLetters: live.DeadLetterConfig?.Arn ?? null,
    logs: [live.LogConfig?.Level ?? 'OFF', live.LogConfig?.IncludeDetail ?? 'NONE'],
    statements: live.Policy ? JSON.parse(live.Policy).Statement.map(({ Sid }) => Sid) : [],
    tags: (await client.listTagsForResource({ ResourceARN: live.Arn })).Tags,
  };
}

const TASK = { Id: 'task', Arn: arn('ecs', 'cluster/main'), RoleArn: role('events') };
const TaskDefinitionArn = arn('ecs', 'task-definition/job:1');

function configuredRule(n, State, tagged, Targets, targets) {
  const settings = {
    Description: `rule ${n}`,
    RoleArn: role(`role-${n}`),
    ScheduleExpression: `rate(${n} hours)`,
    State,
  };
  const pattern = { source: [`app.${n}`] };
  return {
    properties: { ...settings, EventPattern: pattern, Tags: tags(tagged), Targets },
    live: { ...settings, pattern, tags: tags(tagged), targets },
  };
}

function configuredBus(Name, n, LogConfig, logs, tagged) {
  const [description, key, deadLetters] = [`bus ${n}`, `alias/key-${n}`, arn('sqs', `dead-${n}`)];
  const Principal = { AWS: `arn:aws:iam::${String(n).repeat(12)}:root` };
  const Policy = policy({
    Sid: `from${n}`,
    Principal,
    Action: 'events:PutEvents',
    Resource: arn('events', `event-bus/${Name}`),
  });
  return {
    properties: {
      Name,
      Description: description,
      KmsKeyIdentifier: key,
      DeadLetterConfig: { Arn: deadLetters },
      LogConfig,
      Policy,
      Tags: tags(tagged),
    },
    live: { description, key, deadLetters, logs, statements: [`from${n}`], tags: tags(tagged) },
  };
}

export const rows = [
  {
    type: 'AWS::Events::Rule',
    title: 'default bus',
    given: givenBus,
    observe: observeRule,
    steps: () => [
      configuredRule(
        2,
        'ENABLED',
        { team: 'red', stage: 'test' },
        [{ ...queues('a')[0], Input: '{}' }, ...queues('b', 'c', 'd', 'e')],
        [{ Id: 'a', Input: '{}' }, ...queues('b', 'c', 'd', 'e')],
      ),
      configuredRule(3, 'DISABLED', { team: 'blue' }, queues('a', 'f', 'g'), [
        { Id: 'a', Input: null },
        ...queues('f', 'g'),
      ]),
      {
        properties: { ScheduleExpression: 'rate(5 minutes)' },
        live: { Description: null, RoleArn: null, State: 'ENABLED', pattern: null, tags: [], targets: [] },
      },
      {
        properties: { EventPattern: '{"source":["text"]}' },
        unread: ['EventPattern'],
        live: { ScheduleExpression: null, pattern: { source: ['text'] } },
      },
    ],
    replacement: ({ bus }) => ({ Name: uniqueName('named'), EventBusName: bus, EventPattern: { source: ['app'] } }),
  },
  {
    type: 'AWS::Events::Rule',
    title: 'custom bus, ECS target',
    given: givenBus,
    observe: observeRule,
    steps: ({ bus, busArn }) => [
      {
        properties: { EventBusName: busArn, EventPattern: { source: ['before'] }, Targets: queues('a') },
        live: { EventBusName: bus, targets: queues('a') },
      },
      {
        properties: {
          EventBusName: busArn,
          EventPattern: { source: ['after'] },
          Targets: [
            {
              ...TASK,
              EcsParameters: {
                TaskDefinitionArn,
                CapacityProviderStrategy: [{ CapacityProvider: 'FARGATE', Base: 1, Weight: 2 }],
                NetworkConfiguration: { AwsVpcConfiguration: { Subnets: ['subnet-1'], AssignPublicIp: 'DISABLED' } },
                PlacementConstraints: [{ Type: 'memberOf', Expression: 'runningTasksCount == 1' }],
                PlacementStrategies: [{ Type: 'spread', Field: 'host' }],
                TagList: tags({ job: 'nightly' }),
              },
            },
          ],
        },
        live: {
          EventBusName: bus,
          pattern: { source: ['after'] },
          targets: [
            {
              ...TASK,
              EcsParameters: {
                TaskDefinitionArn,
                CapacityProviderStrategy: [{ capacityProvider: 'FARGATE', base: 1, weight: 2 }],
                NetworkConfiguration: { awsvpcConfiguration: { Subnets: ['subnet-1'], AssignPublicIp: 'DISABLED' } },
                PlacementConstraints: [{ type: 'memberOf', expression: 'runningTasksCount == 1' }],
                PlacementStrategy: [{ type: 'spread', field: 'host' }],
                Tags: tags({ job: 'nightly' }),
              },
            },
          ],
        },
      },
    ],
  },
  {
    type: 'AWS::Events::EventBus',
    async given(sandbox) {
      const source = `aws.partner/example.com/${uniqueName('source')}`;
      await sandbox.client(EventBridge).createPartnerEventSource({ Name: source, Account: ACCOUNT });
      return { name: uniqueName('bus'), source };
    },
    observe: observeBus,
    steps: ({ name }) => [
      configuredBus(name, 1, { Level: 'INFO', IncludeDetail: 'FULL' }, ['INFO', 'FULL'], {
        team: 'red',
        stage: 'test',
      }),
      configuredBus(name, 2, { Level: 'ERROR' }, ['ERROR', 'NONE'], { team: 'blue' }),
      {
        properties: { Name: name, Description: 'bus 2' },
        live: { description: 'bus 2', key: null, deadLetters: null, logs: ['OFF', 'NONE'], statements: [], tags: [] },
      },
      { properties: { Name: name }, live: { description: null } },
    ],
    withoutAttributes: ['Policy'],
    replacement: ({ source }) => ({ Name: source, EventSourceName: source }),
  },
];

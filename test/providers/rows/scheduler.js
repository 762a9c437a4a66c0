import { Scheduler } from '@aws-sdk/client-scheduler';
import { ACCOUNT, ifExists, tags, uniqueName } from '../../support/aws.js';

const arn = (service, resource) => `arn:aws:${service}:us-east-1:${ACCOUNT}:${resource}`;
const RoleArn = `arn:aws:iam::${ACCOUNT}:role/scheduler`;
const PLAIN = {
  ScheduleExpression: 'rate(1 hour)',
  FlexibleTimeWindow: { Mode: 'OFF' },
  Target: { Arn: arn('sqs', 'jobs'), RoleArn },
};

async function givenGroup(sandbox) {
  const GroupName = uniqueName('group');
  await sandbox.client(Scheduler).createScheduleGroup({ Name: GroupName });
  return { GroupName, Name: uniqueName('nightly') };
}

async function observeSchedule(sandbox, { attributes }) {
  const [, GroupName, Name] = attributes.Arn.split('/');
  const live = await ifExists(sandbox.client(Scheduler).getSchedule({ GroupName, Name }));
  return live && { Description: null, KmsKeyArn: null, StartDate: null, EndDate: null, ...live };
}

function configured(address, n, { State, zone }) {
  const [StartDate, EndDate] = [`209${n}-01-01T00:00:00Z`, `209${n}-06-01T12:00:00.000Z`];
  const settings = {
    ...address,
    Description: `version ${n}`,
    FlexibleTimeWindow: { Mode: 'FLEXIBLE', MaximumWindowInMinutes: n },
    KmsKeyArn: arn('kms', `key/${n}`),
    ScheduleExpression: `cron(${n} 3 * * ? *)`,
    ScheduleExpressionTimezone: zone,
    State,
  };
  const task = (spelling) => ({
    Arn: arn('ecs', 'cluster/jobs'),
    RoleArn,
    Input: `{"version":${n}}`,
    EcsParameters: { TaskDefinitionArn: arn('ecs', `task-definition/job:${n}`), Tags: [{ Team: 'red' }], ...spelling },
  });
  const network = { Subnets: ['subnet-1'], AssignPublicIp: 'ENABLED' };
  return {
    properties: {
      ...settings,
      StartDate,
      EndDate,
      Target: task({
        NetworkConfiguration: { AwsvpcConfiguration: network },
        CapacityProviderStrategy: [{ CapacityProvider: 'FARGATE', Weight: n }],
      }),
    },
    live: {
      ...settings,
      StartDate: new Date(StartDate),
      EndDate: new Date(EndDate),
      Target: task({
        NetworkConfiguration: { awsvpcConfiguration: network },
        CapacityProviderStrategy: [{ capacityProvider: 'FARGATE', weight: n }],
      }),
    },
  };
}

const UNSET = { Description: null, KmsKeyArn: null, StartDate: null, EndDate: null };

const taggedGroup = (tagged) => ({ properties: { Tags: tags(tagged) }, live: { Tags: tags(tagged) } });

export const rows = [
  {
    type: 'AWS::Scheduler::Schedule',
    given: givenGroup,
    observe: observeSchedule,
    steps: ({ GroupName, Name }) => [
      configured({ GroupName, Name }, 1, { State: 'ENABLED', zone: 'Europe/Oslo' }),
      configured({ GroupName, Name }, 2, { State: 'DISABLED', zone: 'Asia/Tokyo' }),
      {
        properties: { GroupName, Name, ...PLAIN },
        live: { ...PLAIN, ...UNSET, State: 'ENABLED', ScheduleExpressionTimezone: 'UTC' },
      },
    ],
    // The same name in the default group is another schedule.
    replacement: ({ Name }) => ({ Name, ...PLAIN }),
  },
  {
    type: 'AWS::Scheduler::ScheduleGroup',
    async observe(sandbox, { id: Name }) {
      const live = await ifExists(sandbox.client(Scheduler).getScheduleGroup({ Name }));
      return live && sandbox.client(Scheduler).listTagsForResource({ ResourceArn: live.Arn });
    },
    steps: () => [
      taggedGroup({ team: 'red', stage: 'test' }),
      taggedGroup({ team: 'blue' }),
      { properties: {}, live: { Tags: [] } },
    ],
    replacement: () => ({ Name: uniqueName('group') }),
  },
];

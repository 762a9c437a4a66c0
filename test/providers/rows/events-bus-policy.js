import { EventBridge } from '@aws-sdk/client-eventbridge';
import { expect } from 'vitest';
import { ACCOUNT, uniqueName } from '../../support/aws.js';

async function givenBus(sandbox) {
  const [events, EventBusName] = [sandbox.client(EventBridge), uniqueName('bus')];
  await events.createEventBus({ Name: EventBusName });
  await events.putPermission({
    EventBusName,
    StatementId: 'theirs',
    Action: 'events:PutEvents',
    Principal: '210987654321',
  });
  return { EventBusName };
}

async function observe(sandbox, { properties: { EventBusName, StatementId } }) {
  const { Statement } = JSON.parse((await sandbox.client(EventBridge).describeEventBus({ Name: EventBusName })).Policy);
  expect(Statement.map(({ Sid }) => Sid)).toContain('theirs');
  const live = Statement.find(({ Sid }) => Sid === StatementId);
  return live && { Condition: null, ...live };
}

function written(address, Action) {
  const Resource = `arn:aws:events:us-east-1:${ACCOUNT}:event-bus/${address.EventBusName}`;
  const Statement = { Effect: 'Allow', Principal: { AWS: `arn:aws:iam::${ACCOUNT}:root` }, Action, Resource };
  return { properties: { ...address, Statement }, live: { ...Statement, Condition: null } };
}

const inParts = (address, Value) => ({
  properties: {
    ...address,
    Action: 'events:PutEvents',
    Principal: '*',
    Condition: { Type: 'StringEquals', Key: 'aws:PrincipalOrgID', Value },
  },
  unread: ['Action', 'Principal', 'Condition'],
  live: { Action: 'events:PutEvents', Condition: { StringEquals: { 'aws:PrincipalOrgID': Value } } },
});

export const rows = [
  {
    type: 'AWS::Events::EventBusPolicy',
    given: givenBus,
    observe,
    cannot: { 'change Action': 'events:PutEvents is the only one' },
    steps({ EventBusName }) {
      const address = { EventBusName, StatementId: 'ours' };
      return [
        written(address, 'events:PutRule'),
        written(address, 'events:DescribeRule'),
        {
          properties: { ...address, Action: 'events:PutEvents', Principal: ACCOUNT },
          unread: ['Action', 'Principal'],
          live: { Principal: { AWS: `arn:aws:iam::${ACCOUNT}:root` }, Action: 'events:PutEvents' },
        },
        inParts(address, 'o-1111111111'),
        inParts(address, 'o-2222222222'),
        written(address, 'events:PutEvents'),
      ];
    },
    replacement: ({ EventBusName }) => written({ EventBusName, StatementId: 'renamed' }, 'events:PutEvents').properties,
  },
];

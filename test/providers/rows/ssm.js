import { SSM } from '@aws-sdk/client-ssm';
import { expect } from 'vitest';
import { ifExists, tags, uniqueName } from '../../support/aws.js';

async function observe(sandbox, { id: Name, attributes }) {
  const ssm = sandbox.client(SSM);
  const live = (await ifExists(ssm.getParameter({ Name })))?.Parameter;
  if (!live) return undefined;
  expect(attributes).toEqual({ Arn: live.ARN, Type: live.Type, Value: live.Value });
  const { Parameters } = await ssm.describeParameters({ ParameterFilters: [{ Key: 'Name', Values: [Name] }] });
  const { Description = null, AllowedPattern = null, Tier, Policies = [] } = Parameters[0];
  const { TagList } = await ssm.listTagsForResource({ ResourceType: 'Parameter', ResourceId: Name });
  const policies = Policies.map(({ PolicyText }) => JSON.parse(PolicyText));
  return { ...live, Description, AllowedPattern, Tier, policies, tags: TagList };
}

const reminder = (days) => ({
  Type: 'NoChangeNotification',
  Version: '1.0',
  Attributes: { After: String(days), Unit: 'Days' },
});

const step = (settings, { policies, tagged } = {}) => ({
  properties: {
    ...settings,
    ...(policies && { Policies: JSON.stringify(policies, null, 1) }),
    ...(tagged && { Tags: tagged }),
  },
  live: { ...settings, policies: policies ?? [], tags: tags(tagged ?? {}) },
});

export const rows = [
  {
    type: 'AWS::SSM::Parameter',
    title: 'text',
    observe,
    steps: () => [
      step(
        { Type: 'String', Value: '12', Description: 'one', AllowedPattern: '^\\d+$', Tier: 'Standard' },
        { tagged: { team: 'red', stage: 'test' } },
      ),
      step(
        { Type: 'StringList', Value: 'a,b', Description: 'two', AllowedPattern: '^[a-z,]+$', Tier: 'Advanced' },
        { policies: [reminder(10)], tagged: { team: 'blue' } },
      ),
      step({ Type: 'StringList', Value: 'a,b', Tier: 'Advanced' }, { policies: [reminder(20)] }),
      {
        properties: { Type: 'String', Value: 'Any 1' },
        updateOnly: true,
        live: { Value: 'Any 1', Description: null, AllowedPattern: null, Tier: 'Advanced', policies: [], tags: [] },
      },
    ],
    replacement: () => ({ Name: uniqueName('/shop/size'), Type: 'String', Value: 'large' }),
  },
  {
    type: 'AWS::SSM::Parameter',
    title: 'image id',
    observe,
    steps: () => [
      step({ Type: 'String', Value: 'none', DataType: 'text' }),
      step({ Type: 'String', Value: 'ami-0123456789abcdef0', DataType: 'aws:ec2:image' }),
      {
        properties: { Type: 'String', Value: 'none' },
        live: { Name: expect.stringMatching(/^CFN-Subject-\w{12}$/), DataType: 'text' },
      },
    ],
  },
];

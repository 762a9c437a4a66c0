import { paint } from '../../src/cli/render/line.ts';

export const NAME = { stack: 'Shop', stackName: 'Shop', account: '111122223333', region: 'eu-west-1' };

export const text = (lines) => paint(lines, false);

export const change = (action, name, type, more = {}) => ({
  action,
  logicalId: `${name.replaceAll('/', '')}1A2B`,
  path: `Shop/${name}/Resource`,
  type: `AWS::${type}`,
  stateful: false,
  changes: [],
  ...more,
});

export const planOf = (resources, more = {}) => ({
  stacks: [{ ...NAME, resources, outputs: [], settings: [], ...more }],
});

export const stackOutcome = (status, more = {}) => ({
  ...NAME,
  status,
  outputs: {},
  settling: [],
  retained: [],
  snapshots: [],
  remaining: [],
  ...more,
});

export const step = (key, status, more = {}) => ({
  event: 'step',
  step: { key, action: 'create', stack: 'Shop', path: `Shop/Queue${key}/Resource`, type: 'AWS::SQS::Queue' },
  time: 1000,
  elapsed: 0,
  status,
  ...more,
});

import { expect, test } from 'vitest';
import { Unknown } from '../../src/core/value.ts';
import { plannedValue } from '../../src/plan/resource.ts';

const provider = { attributes: { Arn: { from: 'accepted' }, Stream: { from: 'ready', changesWith: ['View'] } } };
const record = { attributes: { Arn: 'arn', Stream: 'stream' }, properties: { View: 'keys' } };

test.for([
  ['an unrelated edit', 'update', undefined, { View: 'keys', Size: 2 }, 'stream'],
  ['an edit that changes it', 'update', undefined, { View: 'all' }, new Unknown('Table.Stream')],
  ['an update that was not waited for', 'finish', true, { View: 'keys' }, new Unknown('Table.Stream')],
])('an attribute that is final only when ready, after %s', ([, action, settling, wanted, stream]) => {
  const planned = { action, record: { ...record, settling }, wanted, provider, resource: { logicalId: 'Table' } };
  expect([plannedValue(planned, 'Arn'), plannedValue(planned, 'Stream')]).toEqual(['arn', stream]);
});

import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { deserialize, serialize } from '../../src/state/format.ts';

// A deploy that was killed while it was deleting a mapping, after a rollback and a --no-wait. Never edit it.
const text = readFileSync('test/fixtures/state/format-1.json', 'utf8');

test('a document in format 1 opens whole, and is stored again as it was', () => {
  const { state, lease } = deserialize(text, 'the fixture');
  expect(JSON.parse(serialize(state, lease))).toEqual(JSON.parse(text));

  const marked = (mark) => [...state.resources.values()].filter((record) => record[mark]).map(({ path }) => path);
  expect(marked('attempts')).toEqual(['App/Version']);
  expect(marked('settling')).toEqual(['App/Audit/Resource']);
  expect(marked('deleting')).toEqual(['App/Reader/Feed/Resource']);
  expect([...state.retired]).toMatchObject([{ logicalId: 'Jobs', fate: 'delete' }]);
  expect([...state.retained]).toMatchObject([{ logicalId: 'Archive' }]);
  expect([...state.intents]).toMatchObject([{ logicalId: 'Later' }]);
  expect(state.settings).toMatchObject({
    parameters: { Stage: 'test' },
    tags: { team: 'shop' },
    terminationProtection: true,
    outputs: { JobsArn: { exportName: 'jobs' } },
    imports: [expect.stringMatching(/^Shared:/)],
    assets: [expect.stringMatching(/\.zip$/)],
  });
  expect(lease.operation).toBe('deploy');
});

test.for([
  ['a record without its id', (document) => delete document.resources[0].id, 'resources.0.id'],
  ['a field that would be dropped', (document) => (document.retired[0].extra = 1), 'retired.0.extra'],
  ['a logical id twice', (document) => document.resources.push(document.resources[0]), 'occurs twice'],
  ['an output that is no text', (document) => (document.settings.outputs.JobsArn.value = 1), 'settings.outputs'],
  ['no format', (document) => delete document.format, 'format'],
])('%s is refused, with its place', ([, damage, place]) => {
  const document = JSON.parse(text);
  damage(document);
  expect(() => deserialize(JSON.stringify(document), 'the object')).toThrow(
    expect.objectContaining({
      problems: [
        expect.objectContaining({ code: 'unreadable-state', at: 'the object', detail: expect.stringContaining(place) }),
      ],
    }),
  );
});

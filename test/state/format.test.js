import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { deserialize, DOCUMENT, OUTPUT, serialize } from '../../src/state/format.ts';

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

// Made up to hold each field in each place, not left by a run. Never edit it: a new field gets a new fixture.
const everyField = readFileSync('test/fixtures/state/format-1-every-field.json', 'utf8');

test('a document with every optional field opens whole, and is stored again as it was', () => {
  const { state, lease } = deserialize(everyField, 'the fixture');
  const stored = JSON.parse(everyField);
  expect(JSON.parse(serialize(state, lease))).toEqual(stored);

  expect([...state.resources.values()]).toEqual(stored.resources);
  expect(state.kin.former).toEqual(['123456789012/us-east-1/Legacy']);
  expect(state.settings.outputs['Child/JobsArn'].pending).toBe(true);
  expect([...state.retired]).toMatchObject([{ dueAfter: ['us-east-1/App'] }]);
  const lastGood = [...state.baseline.resources].map(([logicalId, { properties }]) => [
    logicalId,
    properties.QueueName,
  ]);
  expect(Object.fromEntries(lastGood)).toEqual({ 'Child/Steady': 'steady', 'Child/Jobs': 'jobs-1' });
  expect(state.baseline).toMatchObject({ retired: [{ fate: 'retain' }], retained: [{ logicalId: 'Child/Drafts' }] });
});

/** The dotted paths of the fields that `schema` allows and none of `values` has. */
function fieldsLacking(schema, values, path = []) {
  if (schema.wrapped) return fieldsLacking(schema.wrapped, values, path);
  if (schema.item) return fieldsLacking(schema.item, values.flat(), path);
  return Object.entries(schema.entries ?? {}).flatMap(([name, member]) => {
    const present = values.map((value) => value[name]).filter((value) => value !== undefined);
    return present.length > 0 ? fieldsLacking(member, present, [...path, name]) : [[...path, name].join('.')];
  });
}

function lackedBy(documents) {
  // The document's schema does not show what is inside a map.
  const outputs = documents.flatMap(({ settings }) => Object.values(settings.outputs));
  return [...fieldsLacking(DOCUMENT, documents), ...fieldsLacking(OUTPUT, outputs, ['settings', 'outputs'])];
}

test('each field of the format is in a fixture that opens', () => {
  const documents = readdirSync('test/fixtures/state').map((name) => {
    const { state, lease } = deserialize(readFileSync(`test/fixtures/state/${name}`, 'utf8'), name);
    return JSON.parse(serialize(state, lease));
  });
  expect(lackedBy(documents)).toEqual([]);
  expect(lackedBy([JSON.parse(text)])).toEqual(
    expect.arrayContaining(['baseline', 'resources.movedFrom', 'retired.dueAfter', 'settings.outputs.pending']),
  );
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

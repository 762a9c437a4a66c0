import { describe, expect, test } from 'vitest';
import { Unknown } from '../../src/core/value.ts';
import { checkProperties } from '../../src/template/properties.ts';
import { withStackTags } from '../../src/template/stack-tags.ts';
import { described, problemsFrom } from './world.js';

const LATER = new Unknown('Orders.Arn');
const SECRET = '{{resolve:secretsmanager:db:SecretString:port}}';

const schema = {
  type: 'Test::Thing',
  properties: {
    members: {
      Text: 'string',
      Count: 'integer',
      Ratio: 'number',
      On: 'boolean',
      Policy: 'json',
      Ports: { list: 'integer' },
      Variables: { map: 'string' },
      Rule: { ref: 'Rule' },
      Either: { anyOf: ['integer', 'string'] },
      Rules: { anyOf: ['string', { list: { ref: 'Rule' } }] },
      Loose: { anyOf: ['json', { ref: 'Rule' }] },
      Labels: { list: { ref: 'Label' } },
      Boxed: { ref: 'Box' },
    },
    required: [],
  },
  definitions: {
    Rule: { members: { Days: 'integer', Value: 'string' }, required: ['Days'] },
    Label: { members: { Key: 'string', Value: 'string' }, required: ['Key', 'Value'] },
    Box: { members: { Items: { list: { ref: 'Label' } } }, required: [] },
  },
  tags: { property: 'Labels', shape: 'list' },
};

describe('checkProperties', () => {
  test.each([
    [
      { Text: 30, Count: '+30', Ratio: '-.5', On: 'false' },
      { Text: '30', Count: 30, Ratio: -0.5, On: false },
    ],
    [{ Count: '', Ratio: '', Text: '' }, { Text: '' }],
    [
      { Ports: ['80', LATER], Variables: { a: true } },
      { Ports: [80, LATER], Variables: { a: 'true' } },
    ],
    [
      { Rules: [{ Days: '1' }], Loose: { Days: '2' } },
      { Rules: [{ Days: 1 }], Loose: { Days: 2 } },
    ],
  ])('coerces %j, once and for all', (properties, expected) => {
    expect(checkProperties(schema, properties)).toStrictEqual(expected);
    expect(checkProperties(schema, expected)).toStrictEqual(expected);
  });

  test.each([
    { Policy: { Max: '1', On: true } },
    { Policy: '{"a": 1}', Loose: '{"Days": "1"}' },
    { Loose: { Weeks: '1' } },
    { Either: '007' },
    { Either: 7 },
    { Count: SECRET, On: LATER, Ports: LATER, Rule: LATER },
    { Labels: [{ Key: 'k' }] },
  ])('leaves %j alone', (properties) => {
    expect(checkProperties(schema, properties)).toStrictEqual(properties);
  });

  test.each([
    ...['1.0', '1e3', ' 1', '0x1', '9007199254740993', 1.5, true].map((Count) => [
      { Count },
      /^bad-property: Count .*an integer/,
    ]),
    [{ Ratio: 'Infinity' }, /Ratio .*a number/],
    [{ On: '' }, /On .*true or false/],
    [{ On: 1 }, /On .*true or false/],
    [{ Text: {} }, /Text .*must be text, but is an object/],
    [{ Text: null }, /but is null/],
    [{ Ports: SECRET }, /Ports .*must be a list/],
    [{ Ports: [1, ''] }, /Ports\[1\]/],
    [{ Variables: ['a'] }, /must be an object, but is a list/],
    [{ Rule: { Days: '' } }, /^bad-property: Rule.Days/],
    [{ Rule: {} }, /^missing-property: .*Rule.Days/],
    [{ Labels: [{ Value: 'v' }] }, /^missing-property: .*Labels\[0\].Key/],
    [{ Rules: [{ Days: 1, Extra: 1 }] }, /^unknown-property: Test::Thing has no property Rules\[0\].Extra/],
    [{ Rules: {} }, /must be text or a list/],
    [{ constructor: 1 }, /^unknown-property/],
  ])('refuses %j', (properties, expected) => {
    expect(described(() => checkProperties(schema, properties))).toEqual([expect.stringMatching(expected)]);
  });

  test('reports every problem, and shows no value', () => {
    const problems = problemsFrom(() => checkProperties(schema, { Cuont: 1, On: 'hunter2', Rule: {} }));
    expect(problems.map(({ code }) => code)).toEqual(['unknown-property', 'bad-property', 'missing-property']);
    expect(problems[0].next).toContain('Did you mean Count?');
    expect(JSON.stringify(problems)).not.toContain('hunter2');
  });
});

describe('withStackTags', () => {
  const tags = { b: 'stack', a: 'stack' };
  const tag = (Key, Value = 'stack') => ({ Key, Value });
  const launched = (Key) => ({ ...tag(Key), PropagateAtLaunch: true });

  test.each([
    ['Labels', 'list', undefined, [tag('a'), tag('b')]],
    ['Labels', 'list', [tag('b', LATER), LATER], [tag('b', LATER), LATER, tag('a')]],
    ['Labels', 'list', LATER, LATER],
    ['Labels', 'auto-scaling', [tag('a', 'own')], [tag('a', 'own'), launched('b')]],
    ['Variables', 'map', { b: 'own' }, { b: 'own', a: 'stack' }],
    ['Variables', 'map', LATER, LATER],
    ['Boxed', 'list', undefined, { Items: [tag('a'), tag('b')] }],
  ])('%s as a %s, from %j', (property, shape, given, expected) => {
    const tagged = withStackTags({ ...schema, tags: { property, shape } }, { Text: 't', [property]: given }, tags);
    expect(tagged).toEqual({ Text: 't', [property]: expected });
  });

  test('changes nothing when the stack or the type has no tags', () => {
    expect(withStackTags(schema, { Text: 't' }, {})).toStrictEqual({ Text: 't' });
    expect(withStackTags({ ...schema, tags: undefined }, { Text: 't' }, tags)).toStrictEqual({ Text: 't' });
  });
});

// bind.test.js tries arbitrary JSON in each section. These go further in: templates that are nearly right, and ones that grow.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CrowflyError } from '../../src/core/errors.ts';
import { damaged } from '../support/damage.js';
import { bind, described, evaluate, EXTENDED, fn, not, queue, ref, scopeOf } from './world.js';

const SEEDED = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 400) };
const SECRET = 'hunter2';

const loop = (name, items, fragment) => ({ [`Fn::ForEach::${name}`]: [name, items, fragment] });

const SOUND = {
  ...EXTENDED,
  Parameters: {
    Env: { Type: 'String', Default: 'prod', AllowedValues: ['prod'], AllowedPattern: '[a-z]+', MaxLength: 9 },
    Names: { Type: 'CommaDelimitedList', Default: 'a,b' },
    Count: { Type: 'Number', Default: 2, MinValue: 1 },
    Image: { Type: 'AWS::SSM::Parameter::Value<String>', Default: '/image' },
    Password: { Type: 'String', NoEcho: true },
  },
  Mappings: { Sizes: { prod: { cpu: 4, zones: ['x', 'y'] } } },
  Conditions: {
    Prod: fn('Equals', ref('Env'), 'prod'),
    Other: fn('Or', not({ Condition: 'Prod' }), fn('Equals', 1, 2)),
  },
  Rules: { Known: { Assertions: [{ Assert: fn('Contains', ref('Names'), 'a'), AssertDescription: 'no' }] } },
  Resources: {
    Jobs: queue(
      { Name: fn('Sub', '${Env}-${n}-${Password}', { n: fn('Length', ref('Names')) }) },
      { Condition: 'Prod' },
    ),
    Uses: queue(
      {
        Arn: fn('Join', ':', [fn('GetAtt', 'Jobs', 'Arn'), ref('Image'), '{{resolve:ssm:/image}}']),
        Block: fn('Select', 1, fn('Cidr', '10.0.0.0/16', ref('Count'), 8)),
        Zones: fn('If', 'Other', fn('GetAZs', ''), fn('FindInMap', 'Sizes', ref('Env'), 'zones', { DefaultValue: [] })),
        Data: fn('Base64', fn('ToJsonString', { parts: fn('Split', 't', ref('Password')) })),
        Theirs: [fn('ImportValue', 'shared'), fn('GetStackOutput', { StackName: 'Base', OutputName: 'Id' })],
      },
      {
        DependsOn: ['Jobs'],
        DeletionPolicy: fn('If', 'Prod', 'Retain', 'Delete'),
        UpdatePolicy: { Roll: ref('Count') },
      },
    ),
    ...loop('N', ref('Names'), { 'Copy${N}': queue({ Name: fn('Sub', '${N}') }) }),
  },
  Outputs: { Url: { Value: ref('Jobs'), Condition: 'Prod', Export: { Name: fn('Sub', '${AWS::StackName}-url') } } },
};

function evaluated(template) {
  const transform = () => {
    throw new CrowflyError({ code: 'missing-macro', summary: 'there is no such macro', at: 'Prod/Shop' });
  };
  const scope = { ...scopeOf({ ssm: { '/image': 'ami-1' } }), transform };
  const { resources, outputs } = bind(template, { scope, supplied: { Password: SECRET } });
  return [
    ...[...resources.values()].map((resource) => [resource.properties(scope), resource.updatePolicy(scope)]),
    ...[...outputs.values()].map((output) => output.value(scope)),
  ];
}

test('a damaged template gives values, or problems with a cause and a place, and shows no secret', () => {
  expect(evaluated(SOUND)).toHaveLength(5);
  const seen = new Set();
  fc.assert(
    fc.property(damaged(SOUND), (text) => {
      const template = JSON.parse(text);
      let result;
      try {
        result = evaluated(template);
        seen.add('value');
      } catch (error) {
        if (!(error instanceof CrowflyError)) throw error;
        result = error.problems;
        for (const { summary, at } of result) expect([summary, at]).toEqual([expect.any(String), expect.any(String)]);
        seen.add('problem');
      }
      if (template.Parameters?.Password?.NoEcho === true) expect(JSON.stringify(result)).not.toContain(SECRET);
    }),
    SEEDED,
  );
  expect(seen).toEqual(new Set(['value', 'problem']));
});

const GROWERS = [
  (inner) => fn('Sub', '${a}${a}${a}', { a: inner }),
  (inner) => fn('Base64', fn('Sub', '${a}"${a}', { a: inner })),
  (inner) => fn('ToJsonString', [fn('Sub', '${a}"${a}', { a: inner })]),
];

test('text that multiplies at every level is refused before it fills the memory', () => {
  const steps = fc.array(fc.constantFrom(...GROWERS), { minLength: 30, maxLength: 36 });
  fc.assert(
    fc.property(steps, fc.constantFrom('text', ref('AWS::Region')), (growers, start) => {
      const expression = growers.reduce((inner, grow) => grow(inner), start);
      expect(described(() => evaluate(expression, EXTENDED))[0]).toMatch(/^too-large/);
    }),
    { ...SEEDED, numRuns: 5 },
  );
});

const nested = (levels, wrap, core) => Array.from({ length: levels }).reduce((inner, _, i) => wrap(inner, i), core);

test.for([
  ['text that is not known yet', nested(40, GROWERS[0], ref('Jobs'))],
  ['escapes of escapes', nested(60, (inner) => fn('ToJsonString', [inner]), ref('Jobs'))],
  ['loops within loops', nested(30, (inner, i) => loop(`L${i}`, ['a', 'b'], { [`K\${L${i}}`]: inner }), {})],
  [
    'items made of outer items',
    nested(40, (inner, i) => loop(`L${i}`, [fn('Sub', `x${`\${L${i + 1}}`.repeat(i < 39 ? 4 : 0)}`)], inner), {}),
  ],
])('so is %s', ([, expression]) => {
  expect(described(() => evaluate(expression, EXTENDED))[0]).toMatch(/^too-large/);
});

test('a pattern that would backtrack for ever is refused', () => {
  const Parameters = { Name: { Type: 'String', AllowedPattern: '(a+)+b', Default: 'a'.repeat(80) } };
  expect(described(() => evaluate(ref('Name'), { Parameters }))).toEqual([
    'bad-template: the AllowedPattern of the parameter Name is not a pattern that can be matched in good time',
  ]);
});

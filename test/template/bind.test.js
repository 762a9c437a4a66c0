import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { CrowflyError } from '../../src/core/errors.ts';
import { Unknown } from '../../src/core/value.ts';
import { parameterNamesOf, resourceTypesOf } from '../../src/template/bind.ts';
import { FUNCTION_NAMES } from '../../src/template/intrinsics/table.ts';
import { bind, described, evaluate, EXTENDED, fn, NO_VALUE, not, problemsFrom, queue, ref, scopeOf } from './world.js';

const TRUE = fn('Equals', true, 'true');
const FALSE = not(TRUE);
const Conditions = { Yes: TRUE, No: FALSE };
const holding = (resource) => ({ Conditions, Resources: { R: resource } });
const exporting = (Name) => ({ Value: 'v', Export: { Name } });
const loop = (identifier, collection, fragment) => ({
  [`Fn::ForEach::${identifier}`]: [identifier, collection, fragment],
});

test.each([{}, { Resources: {} }, { Resources: { M: { Type: 'AWS::CDK::Metadata' } } }])('%j is empty', (template) => {
  expect(bind(template).resources.size).toBe(0);
});

test.each([
  [[], /the template must be an object/],
  [{ Resource: {} }, /unknown template section "Resource"/],
  [{ Resources: [] }, /Resources section must be an object/],
  [{ AWSTemplateFormatVersion: '2020' }, /AWSTemplateFormatVersion/],
  [{ Transform: ['AWS::LanguageExtensions', { Parameters: {} }] }, /^bad-transform/],
  [{ Mappings: { M: { a: { b: ref('AWS::Region') } } } }, /is not a literal/],
  [{ Resources: { 'a-b': queue() } }, /not a valid logical id/],
  [{ Resources: { ['a'.repeat(256)]: queue() } }, /not a valid logical id/],
  [
    { Parameters: { R: { Type: 'String', Default: '' } }, Resources: { R: queue() } },
    /both a parameter and a resource/,
  ],
  [holding({}), /has no Type/],
  [holding(queue({}, { Propertys: {} })), /unknown resource attribute "Propertys"/],
  [holding(queue({}, { Condition: 'Maybe' })), /^unknown-condition/],
  [holding(queue({}, { DependsOn: 'Nope' })), /DependsOn names "Nope"/],
  [
    { Conditions, Resources: { R: queue({}, { DependsOn: ['S'] }), S: queue({}, { Condition: 'No' }) } },
    /"S".*is false/,
  ],
  [holding(queue({}, { DeletionPolicy: 'retain' })), /^bad-policy/],
  [holding(queue({}, { DeletionPolicy: 'Snapshot' })), /has no snapshots/],
  [holding(queue({}, { UpdateReplacePolicy: 'RetainExceptOnCreate' })), /^bad-policy/],
  [holding(queue({}, { DeletionPolicy: fn('If', 'Yes', 'Retain', 'Delete') })), /^missing-transform/],
  [{ Conditions: { A: not({ Condition: 'B' }), B: not({ Condition: 'A' }) } }, /^circular-condition: .*A -> B -> A/],
  [{ Conditions: { A: fn('Or', TRUE, { Condition: 'B' }) } }, /^unknown-condition/],
  [{ Conditions: { A: fn('And', [TRUE]) } }, /Fn::And is malformed/],
  [{ Conditions: { A: 'yes' } }, /cannot be used as a test/],
  [{ Conditions: { A: fn('Contains', ['a'], 'a') } }, /Fn::Contains cannot be used as a test/],
  [
    { Conditions: { A: fn('Equals', ref('R'), '') }, Resources: { R: queue() } },
    /a condition cannot depend on the resource/,
  ],
  [{ Conditions: { A: fn('Equals', fn('ImportValue', 'x'), '') } }, /a condition cannot depend on Fn::ImportValue/],
  [{ Outputs: { O: {} } }, /value of an output must be text/],
  [{ Outputs: { O: exporting('a_b') } }, /not a valid export name/],
  [{ Outputs: { O: exporting('a'.repeat(256)) } }, /not a valid export name/],
  [{ Outputs: { O: exporting('a'), P: exporting('a') } }, /two outputs export "a"/],
  [{ Resources: { R: queue() }, Outputs: { O: exporting(ref('R')) } }, /export cannot depend on the resource "R"/],
  [{ ...EXTENDED, Resources: loop('X', ['a-', 'a_'], { 'Q&{X}': queue() }) }, /makes the key "Qa" twice/],
  [{ ...EXTENDED, Resources: loop('X', 'a', {}) }, /must be a list/],
])('refuses %j', (template, expected) => {
  expect(described(() => bind(template))).toEqual([expect.stringMatching(expected)]);
});

test('describes each resource', () => {
  const { resources } = bind(
    {
      Conditions,
      Resources: {
        A: queue(
          { N: ref('B') },
          { Metadata: { 'aws:cdk:path': 'Prod/Shop/Jobs/Resource' }, UpdatePolicy: { A: true, B: false } },
        ),
        B: queue({}, { Condition: 'Yes' }),
        C: { Type: 'AWS::SQS::Queue', DependsOn: ['A', 'B', 'A', 'Usage'] },
        Dropped: queue({ N: ref('Nope') }, { Condition: 'No' }),
        Usage: { Type: 'AWS::CDK::Metadata' },
      },
    },
    { constructPaths: { B: 'Prod/Shop/Bee' } },
  );
  expect([...resources.values()]).toMatchObject([
    {
      logicalId: 'A',
      path: 'Prod/Shop/Jobs/Resource',
      stackPolicies: { UpdatePolicy: ['A'] },
      source: { N: ref('B') },
    },
    { logicalId: 'B', path: 'Prod/Shop/Bee' },
    { logicalId: 'C', path: 'Prod/Shop/C', dependsOn: ['A', 'B'] },
  ]);
  expect(resources.get('C').properties(scopeOf())).toEqual({});
});

test('a reference in metadata is a dependency', () => {
  const scope = scopeOf();
  const { resources } = bind({ Resources: { A: queue(), B: queue({}, { Metadata: { of: ref('A') } }) } });
  resources.get('B').properties(scope);
  expect(scope.asked).toEqual(['A']);
});

test.each([
  [queue(), 'Delete', 'Delete'],
  [
    queue({}, { DeletionPolicy: 'RetainExceptOnCreate', UpdateReplacePolicy: 'Retain' }),
    'RetainExceptOnCreate',
    'Retain',
  ],
  [queue({}, { DeletionPolicy: fn('If', 'Yes', 'Retain', 'Delete') }), 'Retain', 'Delete'],
  [queue({}, { DeletionPolicy: fn('If', 'No', 'Retain', NO_VALUE) }), 'Delete', 'Delete'],
  [{ Type: 'AWS::EC2::Volume', UpdateReplacePolicy: 'Snapshot' }, 'Delete', 'Snapshot'],
  [{ Type: 'AWS::RDS::DBCluster' }, 'Snapshot', 'Delete'],
  [{ Type: 'AWS::RDS::DBInstance', Properties: { DBClusterIdentifier: 'c' } }, 'Delete', 'Delete'],
  [
    { Type: 'AWS::RDS::DBInstance', Properties: { DBClusterIdentifier: fn('If', 'No', 'c', NO_VALUE) } },
    'Snapshot',
    'Delete',
  ],
])('the policies of %j are %s and %s', (resource, deletionPolicy, replacePolicy) => {
  expect(bind({ ...EXTENDED, ...holding(resource) }).resources.get('R')).toMatchObject({
    deletionPolicy,
    replacePolicy,
  });
});

describe('conditions', () => {
  test.each([
    [fn('And', TRUE, { Condition: 'Yes' }), true],
    [fn('And', TRUE, TRUE, { Condition: 'No' }), false],
    [fn('Or', FALSE, { Condition: 'Yes' }), true],
    [fn('Or', FALSE, FALSE), false],
    [fn('If', 'No', TRUE, FALSE), false],
    [fn('Equals', fn('If', 'Yes', ref('AWS::Region'), ''), 'eu-west-1'), true],
  ])('%j is %s', (It, expected) => {
    expect(evaluate(fn('If', 'It', true, false), { Conditions: { It, ...Conditions } })).toBe(expected);
  });

  test('can form a chain longer than the call stack', () => {
    const chain = Array.from({ length: 20_000 }, (_, i) => [`C${i}`, not({ Condition: `C${i + 1}` })]);
    expect(evaluate(fn('If', 'C0', 'on', 'off'), { Conditions: { ...Object.fromEntries(chain), C20000: TRUE } })).toBe(
      'on',
    );
  });
});

test('values that are needed up front are all asked for before binding gives up', () => {
  const asked = [];
  const scope = {
    ...scopeOf(),
    zones(region) {
      asked.push(region);
      return new Unknown(`the zones of ${region}`);
    },
  };
  const first = (region) => fn('Select', 0, fn('GetAZs', region));
  const template = {
    ...EXTENDED,
    Conditions: { C: fn('Equals', first('a'), '') },
    Rules: { R: { Assertions: [{ Assert: fn('Equals', first('b'), '') }] } },
    Resources: loop('Zone', fn('GetAZs', 'c'), {}),
    Outputs: { O: exporting(first('d')) },
  };
  expect(problemsFrom(() => bind(template, { scope })).map(({ code }) => code)).toEqual(
    Array(4).fill('needed-up-front'),
  );
  expect(asked).toEqual(['a', 'b', 'c', 'd']);
});

describe('outputs', () => {
  const valueOf = (output) =>
    bind({ Outputs: { O: output } })
      .outputs.get('O')
      .value(scopeOf({ ssm: { a: 'A' } }));

  test.each([
    [5, '5'],
    ['', ''],
    ['{{resolve:ssm:a}} cdk-assets {{resolve:ssm-secure:b}}', 'A our-assets {{resolve:ssm-secure:b}}'],
  ])('%j gives %j', (Value, expected) => {
    expect(valueOf({ Value })).toBe(expected);
  });

  test.each([
    [{ Value: ['a'] }, /must be text, but is a list/],
    [{ Value: '', Export: { Name: 'e' } }, /the export "e" is empty/],
  ])('%j is refused', (output, expected) => {
    expect(() => valueOf(output)).toThrow(expected);
  });

  test('a false condition frees the name of an export', () => {
    const Outputs = { A: { ...exporting('Shop:x'), Condition: 'No' }, B: exporting(fn('Sub', '${AWS::StackName}:x')) };
    expect([...bind({ Conditions, Outputs }).outputs]).toMatchObject([['B', { exportName: 'Shop:x' }]]);
  });
});

test('Fn::ForEach expands conditions, resources, properties and outputs, and nests', () => {
  const properties = {
    Name: fn('Sub', '${Env}-&{Size}-${Size}-${AWS::Region}'),
    Hidden: fn('Sub', '${Env}', { Env: ref('Size') }),
    ...loop('Key', ['k', ref('Env')], { 'Of${Key}': ref('Key') }),
  };
  const template = {
    ...EXTENDED,
    Parameters: { Envs: { Type: 'CommaDelimitedList', Default: 'dev,prod' } },
    Conditions: loop('Env', ref('Envs'), { 'Is${Env}': fn('Equals', ref('Env'), 'prod') }),
    Resources: loop(
      'Env',
      ref('Envs'),
      loop('Size', ['x.${l}'], { 'Q${Env}&{Size}': queue(properties, { Condition: fn('Sub', 'Is${Env}') }) }),
    ),
    Outputs: loop('Env', ['prod'], { 'Arn${Env}': { Value: fn('GetAtt', fn('Sub', 'Q${Env}xl'), 'Arn') } }),
  };
  const { resources, outputs } = bind(template);
  expect([...resources.keys()]).toEqual(['Qprodxl']);
  expect(resources.get('Qprodxl').properties(scopeOf())).toEqual({
    Name: 'prod-xl-x.${l}-eu-west-1',
    Hidden: 'x.${l}',
    Ofk: 'k',
    Ofprod: 'prod',
  });
  expect(outputs.get('Arnprod').value(scopeOf())).toEqual(new Unknown('Qprodxl.Arn'));
  expect([resourceTypesOf(template), parameterNamesOf(template)]).toEqual([['AWS::SQS::Queue'], ['Envs']]);
});

test.each([
  ['lists', (inner) => [inner]],
  ['functions', (inner) => fn('Sub', '${a}', { a: inner })],
])('deep nesting of %s works up to a limit, and is then refused', (_name, wrap) => {
  const nested = (depth) => Array.from({ length: depth }).reduce(wrap, 'x');
  expect([evaluate(nested(60), EXTENDED)].flat(Infinity)).toEqual(['x']);
  expect(() => evaluate(nested(100_000), EXTENDED)).toThrow(/nests more than \d+ levels/);
});

describe('any JSON gives a value or a CrowflyError', () => {
  const oneOf = (...lines) => fc.constantFrom(...lines.flatMap((line) => line.split(' ')));
  const word = oneOf(
    'R P L Secret M Yes R.Arn ${P}${R} 10.0.0.0/8 , 1 String Retain',
    'AWS::NoValue AWS::EC2::VPC::Id {{resolve:ssm:a}} __proto__ constructor',
    '',
  );
  const key = oneOf(
    'Type Default Value Export Name Condition Properties DependsOn DeletionPolicy',
    'Assertions Assert AllowedPattern DefaultValue StackName Fn::ForEach::X __proto__',
  );
  const { node } = fc.letrec((tie) => ({
    node: fc.oneof({ maxDepth: 4 }, word, fc.integer({ min: -1, max: 9 }), tie('list'), tie('call'), tie('object')),
    list: fc.array(tie('node'), { maxLength: 4 }),
    call: fc
      .tuple(fc.constantFrom(...FUNCTION_NAMES), fc.oneof(word, tie('list')))
      .map(([name, of]) => ({ [name]: of })),
    object: fc.dictionary(key, tie('node'), { maxKeys: 3 }),
  }));
  const base = {
    ...EXTENDED,
    Parameters: {
      P: { Type: 'String', Default: 'P' },
      L: { Type: 'CommaDelimitedList', Default: 'a,b' },
      Secret: { Type: 'String', Default: 'hunter2', NoEcho: true },
    },
    Mappings: { M: { P: { 1: 'x' } } },
    Conditions,
    Resources: { R: queue() },
  };
  const adding = (section, entry) => ({ ...base, [section]: { ...base[section], X: entry } });

  test.each([
    ['the template', (json) => json],
    ['a parameter', (json) => adding('Parameters', json)],
    ['a mapping', (json) => adding('Mappings', json)],
    ['a condition', (json) => adding('Conditions', json)],
    ['an assertion', (json) => adding('Rules', { Assertions: [{ Assert: fn('Equals', json, '') }, json] })],
    ['a resource', (json) => adding('Resources', json)],
    ['attributes', (json) => adding('Resources', queue(json, { DependsOn: json, DeletionPolicy: json }))],
    ['properties', (json) => adding('Resources', queue(json))],
    ['an output', (json) => adding('Outputs', { Value: json })],
  ])('as %s', (_place, templateWith) => {
    const outcomeOf = (template, scope = scopeOf()) => {
      try {
        const names = [resourceTypesOf(template), parameterNamesOf(template)];
        const { resources, outputs } = bind(template, { scope });
        const properties = [...resources.values()].map((resource) => resource.properties(scope));
        return [names, properties, [...outputs.values()].map((output) => output.value(scope))];
      } catch (error) {
        expect(error).toBeInstanceOf(CrowflyError);
        return error.problems;
      }
    };
    fc.assert(
      fc.property(fc.oneof(fc.jsonValue(), node, node, node), (json) => {
        expect(JSON.stringify(outcomeOf(templateWith(json)))).not.toContain('hunter2');
      }),
      { numRuns: 500 },
    );
  });
});

import { describe, expect, test } from 'vitest';
import { Unknown } from '../../src/core/value.ts';
import { bind, described, evaluate, fn, not, problemsFrom, queue, ref, scopeOf } from './world.js';

const VPC = 'AWS::EC2::VPC::Id';
const SUBNET = 'AWS::EC2::Subnet::Id';
const FROM_SSM = 'AWS::SSM::Parameter::Value<String>';
const inventory = {
  [VPC]: [{ id: 'vpc-1', attributes: { 'Tags.team': 'shop' } }],
  [SUBNET]: [
    { id: 'subnet-1', attributes: { VpcId: 'vpc-1' } },
    { id: 'subnet-2', attributes: { VpcId: 'vpc-2' } },
  ],
};
const given = (declaration, value) =>
  evaluate(
    ref('P'),
    { Parameters: { P: { Type: 'String', ...declaration } } },
    { supplied: { P: value }, scope: scopeOf({ inventory, ssm: { '/list': 'a,b' } }) },
  );

test.each([
  [{ supplied: { P: '' }, previous: { P: 'before' } }, '', { P: '' }],
  [{ previous: { P: 'before', Removed: 'x' } }, 'before', { P: 'before' }],
  [{}, '7', {}],
])('with %j the value is %j, and %j is remembered', (options, value, remembered) => {
  const sections = { Parameters: { P: { Type: 'String', Default: 7 } } };
  expect(evaluate(ref('P'), sections, options)).toBe(value);
  expect(bind(sections, options).parameters).toEqual(remembered);
});

test.each([
  [{ Type: 'Number', MinValue: '1', MaxValue: 2 }, '1.5', '1.5'],
  [{ Type: 'List<Number>', AllowedValues: [1, 2] }, '1, 2', ['1', '2']],
  [{ Type: 'CommaDelimitedList' }, '', ['']],
  [{ Type: `List<${SUBNET}>` }, 'subnet-1,subnet-2', ['subnet-1', 'subnet-2']],
  [{ Type: 'AWS::SSM::Parameter::Value<List<String>>' }, '/list', ['a', 'b']],
  [{ Type: FROM_SSM, AllowedValues: ['/list'] }, '/list', 'a,b'],
  [{ MinLength: 2, MaxLength: '2' }, 'ab', 'ab'],
])('%j takes %j', (declaration, value, expected) => {
  expect(given(declaration, value)).toEqual(expected);
});

test.each([
  [{ Type: 'Number' }, '0x10', /^bad-parameter: .*be a number/],
  [{ Type: 'Number', MinValue: 1 }, '0', /at least 1/],
  [{ Type: 'List<Number>', MaxValue: 5 }, '1,6', /at most 5, which "6"/],
  [{ AllowedValues: ['a'] }, 'A', /one of "a"/],
  [{ MinLength: 2 }, 'a', /at least 2 characters/],
  [{ MaxLength: 1 }, 'ab', /at most 1 characters/],
  [{ Type: VPC }, 'vpc-9', /name an existing AWS::EC2::VPC::Id/],
  [{ Type: FROM_SSM }, '/absent', /^missing-ssm/],
  [{ Type: 'Text' }, 'a', /unknown Type "Text"/],
  [{ Defualt: 'a' }, 'a', /unknown parameter attribute "Defualt"/],
  [{ Default: ['a'] }, 'a', /Default .* is not text/],
  [{ NoEcho: 'yes' }, 'a', /NoEcho .* is not a boolean/],
  [{ MinLength: 'two' }, 'a', /MinLength .* is not a number/],
  [{ AllowedPattern: '[a-z&&[^b]]' }, 'a', /AllowedPattern/],
  [{ AllowedPattern: 'a++' }, 'a', /AllowedPattern/],
  [{}, '{{resolve:crowfly:0}}', /^reserved-reference/],
])('%j refuses %j', (declaration, value, expected) => {
  expect(described(() => given(declaration, value))).toEqual([expect.stringMatching(expected)]);
});

test.each([
  ['a|b', 'b', 'ab'],
  ['^[a-z]+$', 'abc', 'abc\n'],
  ['(?i)[a-z]{2}', 'aB', 'a1'],
  ['\\A[\\p{Alnum}\\_]+\\z', 'a_1', 'é'],
  ['\\p{L}+\\-\\p{Digit}', 'é-1', 'é-a'],
  ['[\\w-.]+]}', 'a-.]}', 'a,]}'],
  ['\\Qa.b\\E+', 'a.bb', 'axb'],
])('the pattern %s takes %j but not %j', (AllowedPattern, good, bad) => {
  expect(given({ AllowedPattern }, good)).toBe(good);
  expect(problemsFrom(() => given({ AllowedPattern }, bad))).toMatchObject([{ code: 'bad-parameter' }]);
});

test('missing and undeclared parameters are reported together, without their consequences', () => {
  const template = { Parameters: { Size: { Type: 'String' } }, Conditions: { Big: fn('Equals', ref('Size'), 'big') } };
  expect(problemsFrom(() => bind(template, { supplied: { Sise: 'big' } }))).toMatchObject([
    { code: 'missing-parameter', at: 'Prod/Shop/Size' },
    { code: 'unknown-parameter', at: 'Prod/Shop', next: expect.stringContaining('Did you mean Size?') },
  ]);
});

test('an SSM parameter is read while binding, and again from the scope of each use', () => {
  const outside = scopeOf({ ssm: { '/p': new Unknown('/p') } });
  const { resources } = bind(
    { Parameters: { P: { Type: FROM_SSM, Default: '/p' } }, Resources: { Q: queue({ It: ref('P') }) } },
    { scope: outside },
  );
  expect(outside.asked).toEqual(['ssm /p']);
  expect(resources.get('Q').properties(outside).It).toBeInstanceOf(Unknown);
  expect(resources.get('Q').properties(scopeOf({ ssm: { '/p': 'made' } }))).toEqual({ It: 'made' });
});

test("CDK's bootstrap version is read only when something refers to it", () => {
  const scope = scopeOf({ ssm: { '/version': '3' } });
  const sections = {
    Parameters: { BootstrapVersion: { Type: FROM_SSM, Default: '/version' } },
    Rules: { CheckBootstrapVersion: { Assertions: [{ Assert: not(fn('Contains', ['3'], ref('BootstrapVersion'))) }] } },
  };
  bind(sections, { scope });
  expect(scope.asked).toEqual([]);
  expect(evaluate(ref('BootstrapVersion'), sections, { scope })).toBe('3');
});

describe('rules', () => {
  const Parameters = {
    Vpc: { Type: VPC, Default: 'vpc-1' },
    Subnets: { Type: `List<${SUBNET}>`, Default: 'subnet-1' },
  };
  const check = (rule) => bind({ Parameters, Rules: { R: rule } }, { scope: scopeOf({ inventory }) });
  const asserting = (Assert) => ({ Assertions: [{ Assert, AssertDescription: 'Why not.' }] });

  test.each([
    fn('Contains', ['a', 'vpc-1'], ref('Vpc')),
    not(fn('Contains', [], ref('Vpc'))),
    fn('EachMemberEquals', fn('ValueOf', 'Subnets', 'VpcId'), ref('Vpc')),
    not(fn('EachMemberEquals', fn('ValueOfAll', SUBNET, 'VpcId'), ref('Vpc'))),
    fn('EachMemberIn', ref('Subnets'), fn('RefAll', SUBNET)),
    not(fn('EachMemberIn', fn('RefAll', SUBNET), ref('Subnets'))),
    fn('Equals', fn('ValueOf', 'Vpc', 'Tags.team'), 'shop'),
  ])('%j holds, and its negation fails', (assertion) => {
    expect(() => check(asserting(assertion))).not.toThrow();
    expect(problemsFrom(() => check(asserting(not(assertion))))).toMatchObject([
      { code: 'rule-failed', detail: 'In Rules.R. Why not.' },
    ]);
  });

  test('apply only when their condition holds', () => {
    const failing = asserting(fn('Equals', 1, 2));
    expect(() => check({ ...failing, RuleCondition: fn('Equals', 1, 2) })).not.toThrow();
    expect(() => check({ ...failing, RuleCondition: fn('Equals', 1, 1) })).toThrow(/refuses these parameters/);
  });

  test.each([
    [fn('ValueOf', 'Vpc', 'Cidr'), /cannot read "Cidr"/],
    [fn('ValueOf', 'Vpc', 'Tags.absent'), /has no "Tags.absent"/],
    [fn('ValueOf', 'Nope', 'VpcId'), /not a parameter/],
    [fn('RefAll', 'String'), /cannot list "String"/],
  ])('refuse %j', (operand, expected) => {
    expect(described(() => check(asserting(fn('Equals', operand, ''))))).toEqual([expect.stringMatching(expected)]);
  });
});

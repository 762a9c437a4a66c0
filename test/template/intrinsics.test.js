import { describe, expect, test } from 'vitest';
import { Unknown } from '../../src/core/value.ts';
import { described, evaluate, EXTENDED, fn, NO_VALUE, problemsFrom, queue, ref, scopeOf, STACK_ID } from './world.js';

const SECTIONS = {
  ...EXTENDED,
  Parameters: { Env: { Type: 'String', Default: 'prod' }, Names: { Type: 'CommaDelimitedList', Default: 'a, b' } },
  Mappings: { Sizes: { prod: { cpu: 4, zones: ['x', 'y'], on: false }, 1: { 2: 'numeric' } } },
  Conditions: { Yes: fn('Equals', 1, '1'), No: fn('Equals', 'a', 'A') },
  Resources: { Gone: queue({}, { Condition: 'No' }) },
};
const VALUES = { Orders: 'orders', 'Orders.Arn': 'arn:orders', 'Orders.Endpoint.Port': 5432, 'Orders.Ips': ['1', '2'] };
const known = (expression) => evaluate(expression, SECTIONS, { scope: scopeOf({ values: VALUES }) });
const base64 = (text) => Buffer.from(text).toString('base64');
const ARN = fn('GetAtt', 'Jobs.Arn');

test.each([
  [ref('Orders'), 'orders'],
  [ref('Names'), ['a', 'b']],
  [ref(fn('Sub', 'Ord${AWS::NoValue}ers')), 'orders'],
  [ref('AWS::StackId'), STACK_ID],
  [ref('AWS::NotificationARNs'), []],
  [fn('Sub', '${AWS::Partition} ${AWS::Region} ${AWS::AccountId}'), 'aws eu-west-1 111122223333'],
  [fn('Sub', '${AWS::StackName}.${AWS::URLSuffix}'), 'Shop.amazonaws.com'],
  [NO_VALUE, undefined],
  [{ a: [1, NO_VALUE, { b: NO_VALUE }] }, { a: [1, {}] }],
  [{ Condition: 'Yes' }, { Condition: 'Yes' }],
  [
    { Ref: 'data', and: 'more' },
    { Ref: 'data', and: 'more' },
  ],
  [fn('GetAtt', 'Orders.Endpoint.Port'), 5432],
  [fn('GetAtt', 'Orders', 'Ips'), ['1', '2']],
  [fn('GetAtt', 'Orders', fn('Join', '', ['A', 'rn'])), 'arn:orders'],
  [fn('Sub', '${Orders}:${Orders.Endpoint.Port}/${ Env }'), 'orders:5432/prod'],
  [fn('Sub', '${!Env} $Env ${Env'), '${Env} $Env ${Env'],
  [fn('Sub', '${Env}${a.b}${n}', { Env: '${Orders}', 'a.b': '$&', n: 0 }), '${Orders}$&0'],
  [fn('Join', '-', ['a', NO_VALUE, 1, true]), 'a-1-true'],
  [fn('Join', '-', []), ''],
  [fn('Join', '', ref('Names')), 'ab'],
  [fn('Split', '||', 'a|||| b'), ['a', '', ' b']],
  [fn('Select', '1', ref('Names')), 'b'],
  [fn('Select', 0, [{ a: 1 }]), { a: 1 }],
  [fn('If', 'Yes', 'a', ref('Gone')), 'a'],
  [[fn('If', 'No', ref('Gone'), NO_VALUE)], []],
  [fn('FindInMap', 'Sizes', ref('Env'), 'zones'), ['x', 'y']],
  [fn('FindInMap', 'Sizes', 1, 2), 'numeric'],
  [fn('FindInMap', 'Sizes', 'prod', 'on', { DefaultValue: true }), false],
  [fn('FindInMap', 'Sizes', 'dev', 'cpu', { DefaultValue: 1 }), 1],
  [fn('FindInMap', 'Sizes', 'prod', 'gpu', { DefaultValue: NO_VALUE }), undefined],
  [fn('Base64', 'é?>'), 'w6k/Pg=='],
  [fn('Cidr', '10.0.0.0/24', 2, 5), ['10.0.0.0/27', '10.0.0.32/27']],
  [fn('Cidr', '192.168.1.9/23', '2', '8'), ['192.168.0.0/24', '192.168.1.0/24']],
  [fn('Cidr', '2001:DB8:0:ff00::/56', 2, '64'), ['2001:db8:0:ff00::/64', '2001:db8:0:ff01::/64']],
  [fn('Cidr', '::ff00/120', 2, 4), ['::ff00/124', '::ff10/124']],
  [fn('GetAZs', ''), ['eu-west-1a', 'eu-west-1b']],
  [fn('GetAZs', 'us-east-2'), ['us-east-2a', 'us-east-2b']],
  [fn('ImportValue', fn('Sub', '${Env}-url')), 'imported prod-url'],
  [
    fn('GetStackOutput', { StackName: ref('Env'), OutputName: 'O', Region: NO_VALUE }),
    '{"stackName":"prod","outputName":"O"}',
  ],
  [
    fn('GetStackOutput', { StackName: 'S', OutputName: 'O', Region: 'r', RoleArn: 'a' }),
    '{"stackName":"S","outputName":"O","region":"r","roleArn":"a"}',
  ],
  [fn('Length', ref('Names')), 2],
  [fn('ToJsonString', { a: [ref('Env'), 1], b: NO_VALUE }), '{"a":["prod",1]}'],
  [{ a: ['cdk-assets', fn('Join', '-', ['cdk', 'assets'])] }, { a: ['our-assets', 'our-assets'] }],
  [fn('Base64', 's3://cdk-assets/x'), base64('s3://our-assets/x')],
])('%j gives %j', (expression, expected) => {
  expect(known(expression)).toStrictEqual(expected);
});

test.each([
  [ref('Order'), /^unresolved-reference: Ref names "Order"/],
  [ref('constructor'), /^unresolved-reference/],
  [ref('Gone'), /^unresolved-reference: .*"Gone".*condition "No" is false/],
  [ref(['Orders']), /^bad-expression/],
  [fn('GetAtt', 'Env.Arn'), /^unresolved-reference: Fn::GetAtt names "Env"/],
  [fn('GetAtt', 'Orders'), /Fn::GetAtt is malformed/],
  [fn('Sub', 'x-${Nope}'), /^unresolved-reference: Fn::Sub names "Nope"/],
  [fn('Sub', '${Gone.Arn}'), /^unresolved-reference: Fn::Sub names "Gone"/],
  [fn('Sub', '${toString}', {}), /^unresolved-reference/],
  [fn('Sub', '${Names}'), /must be text, but is a list/],
  [fn('Sub', 'a', 'b'), /Fn::Sub is malformed/],
  [fn('Join', '', [['a']]), /must be text, but is a list/],
  [fn('Join', '', 'a'), /must be a list, but is text/],
  [fn('Join', ['']), /Fn::Join is malformed/],
  [fn('Split', ',', ref('Names')), /must be text, but is a list/],
  [fn('Split', '', 'a'), /delimiter of Fn::Split is empty/],
  [fn('Select', 2, ref('Names')), /nothing at index "2" of a list of 2/],
  [fn('Select', -1, ['a']), /not an index/],
  [fn('Select', '', ['a']), /not an index/],
  [fn('If', 'Maybe', 1, 2), /^unknown-condition: .*"Maybe"/],
  [fn('FindInMap', 'Sizes', 'dev', 'cpu'), /^missing-mapping: .*"dev"/],
  [fn('FindInMap', 'Sizes', 'prod', 'constructor'), /^missing-mapping: .*"constructor"/],
  [fn('FindInMap', 'Size', 'prod', 'cpu', { DefaultValue: 1 }), /^missing-mapping: .*"Size"/],
  [fn('FindInMap', 'Sizes', 'prod', 'cpu', 1), /Fn::FindInMap is malformed/],
  [fn('Cidr', '10.0.0.0/24', 9, 5), /does not fit/],
  [fn('Cidr', '10.0.0.0/24', 1, 9), /does not fit/],
  [fn('Cidr', '10.0.0.0/8', 257, 1), /no valid count/],
  [fn('Cidr', '10.0.0.256/24', 1, 1), /no valid block/],
  [fn('Cidr', '1::2::3/64', 1, 1), /no valid block/],
  [fn('Cidr', '10.0.0.0/33', 1, 0), /no valid block/],
  [fn('ImportValue', ref('Orders')), /^misplaced-reference: .*"Orders"/],
  [fn('GetStackOutput', { StackName: 'S' }), /malformed/],
  [fn('GetStackOutput', { StackName: 'S', OutputName: 'O', Account: '1' }), /malformed/],
  [fn('ToJsonString', 'text'), /an object or a list/],
  [fn('Equals', 1, 1), /^misplaced-function/],
  [fn('RefAll', 'AWS::EC2::VPC::Id'), /^misplaced-function/],
  [fn('If', 'Yes', 1, fn('Joyn', '', [])), /^unknown-function: .*Fn::Joyn/],
  [{ 'Fn::Sub': 'a', other: 1 }, /other keys beside it/],
  [fn('Transform', { Name: ref('AWS::Region') }), /^bad-transform/],
  [[null], /null is not allowed/],
])('%j is refused', (expression, expected) => {
  expect(described(() => known(expression))).toEqual([expect.stringMatching(expected)]);
});

test.each([
  fn('Length', [1]),
  fn('ToJsonString', {}),
  fn('FindInMap', 'a', 'b', 'c', { DefaultValue: 1 }),
  ref(fn('Sub', 'Orders')),
  { 'Fn::ForEach::X': ['X', ['a'], {}] },
])('%j needs the language extensions', (expression) => {
  expect(problemsFrom(() => evaluate(expression))).toMatchObject([{ code: 'missing-transform' }]);
});

describe('unknown values', () => {
  test.each([
    [fn('Join', '/', ['cdk-assets', fn('Sub', '${Jobs.Arn}:${Env}')]), 'our-assets/${Jobs.Arn}:prod'],
    [fn('Join', ',', ARN), 'Fn::Join(Jobs.Arn)'],
    [fn('Select', 1, fn('Split', ':', ARN)), 'Fn::Split(Jobs.Arn)[1]'],
    [fn('Select', ARN, ['a']), 'Fn::Select(Jobs.Arn)'],
    [fn('Base64', fn('Sub', 'long ${Jobs} ${Jobs.Arn}')), 'Fn::Base64(Jobs, Jobs.Arn)'],
    [fn('Cidr', ARN, 1, 1), 'Fn::Cidr(Jobs.Arn)'],
    [fn('FindInMap', 'Sizes', ARN, 'cpu'), 'Fn::FindInMap(Jobs.Arn)'],
    [fn('GetAZs', ARN), 'Fn::GetAZs(Jobs.Arn)'],
    [fn('Length', ARN), 'Fn::Length(Jobs.Arn)'],
    [fn('ToJsonString', { a: ARN }), '{"a":"${Jobs.Arn}"}'],
  ])('%j waits for %s', (expression, source) => {
    const value = known(expression);
    expect(value).toBeInstanceOf(Unknown);
    expect(value.source).toBe(source);
  });

  test('leave the structure around them known', () => {
    expect(known([fn('Select', 1, [ARN, 'b']), fn('Length', [ARN, ARN]), { a: ARN }])).toEqual([
      'b',
      2,
      { a: new Unknown('Jobs.Arn') },
    ]);
  });

  test.each([
    [fn('Join', '', [ref('Jobs'), ref('Orders')]), ['Jobs', 'Orders']],
    [fn('Select', ref('Jobs'), [ref('Orders')]), ['Jobs', 'Orders']],
    [fn('Sub', '${Jobs}', { Jobs: 'x', unused: ref('Orders') }), ['Orders']],
    [fn('GetAtt', 'Orders', ref('Jobs')), ['Jobs', 'Orders']],
    [fn('FindInMap', 'Sizes', ref('Jobs'), 'cpu', { DefaultValue: ref('Orders') }), ['Jobs', 'Orders']],
    [fn('If', 'Yes', ref('Jobs'), [ref('Orders'), fn('ImportValue', 'x')]), ['Jobs']],
  ])('%j depends on %j', (expression, expected) => {
    const scope = scopeOf();
    evaluate(expression, SECTIONS, { scope });
    expect(scope.asked).toEqual(expected);
  });
});

test('every fault of a resource is reported, each with its place and a next step', () => {
  const problems = problemsFrom(() => known({ a: [1, ref('Order')], b: fn('Base64', fn('Sub', '${x} ${y}')) }));
  expect(problems.map(({ at, detail }) => [at, detail])).toEqual([
    ['Prod/Shop/Subject', 'In Properties.It.a[1].'],
    ['Prod/Shop/Subject', 'In Properties.It.b.'],
    ['Prod/Shop/Subject', 'In Properties.It.b.'],
  ]);
  expect(problems[0].next).toMatch(/^Did you mean Orders\?/);
});

test('a key called __proto__ is data', () => {
  const value = known(JSON.parse('{"__proto__": {"a": {"Ref": "Env"}}}'));
  expect(JSON.stringify(value)).toBe('{"__proto__":{"a":"prod"}}');
});

import { describe, expect, test } from 'vitest';
import { maskSealed } from '../../src/core/secret-text.ts';
import { Unknown } from '../../src/core/value.ts';
import { bind, described, evaluate, EXTENDED, fn, problemsFrom, ref, scopeOf } from './world.js';

describe('NoEcho parameters', () => {
  const P = ref('P');
  const sectionsWith = (Default, declaration) => ({
    ...EXTENDED,
    Parameters: { P: { Type: 'String', NoEcho: true, Default, ...declaration } },
    Mappings: { M: { hunter2: { key: 'found' } } },
    Conditions: { Same: fn('Equals', P, 'hunter2') },
  });

  test.each([
    ['hunter2', P, '****', 'hunter2'],
    ['', P, '', ''],
    ['hunter2', fn('Sub', 'pw=${P};'), 'pw=****;', 'pw=hunter2;'],
    ['a:b', fn('Select', 1, fn('Split', ':', P)), '****', 'b'],
    ['hunter2', fn('Base64', fn('Sub', 'cdk-assets ${P}')), '****', btoa('our-assets hunter2')],
    ['1', fn('Select', P, ['a', 'cdk-assets']), '****', 'our-assets'],
    ['hunter2', fn('FindInMap', 'M', P, 'key'), '****', 'found'],
    ['10.0.0.0/24', fn('Select', 1, fn('Cidr', P, 2, 4)), '****', '10.0.0.16/28'],
    ['a"\n', fn('ToJsonString', { pw: P }), '{"pw":"****"}', '{"pw":"a\\"\\n"}'],
    ['hunter2', fn('If', 'Same', 'same', 'other'), 'same', 'same'],
    ['x{{resolve:secretsmanager:s}}', P, '****{{resolve:secretsmanager:s}}', 'x{{resolve:secretsmanager:s}}'],
  ])('%j through %j shows as %j', (secret, expression, shown, revealed) => {
    const scope = scopeOf();
    const value = evaluate(expression, sectionsWith(secret), { scope });
    expect([maskSealed(value), scope.unseal(value)]).toEqual([shown, revealed]);
  });

  test('a list is sealed item by item', () => {
    const scope = scopeOf();
    const Parameters = { P: { Type: 'CommaDelimitedList', NoEcho: 'true', Default: 'a, b' } };
    expect(evaluate(P, { Parameters }, { scope })).toEqual([scope.seal('a'), scope.seal('b')]);
  });

  test('are remembered sealed, and sealed only once', () => {
    const scope = scopeOf();
    const template = sectionsWith('default', { MinLength: 7 });
    const { parameters } = bind(template, { scope, supplied: { P: 'hunter2' } });
    expect(parameters).toEqual({ P: scope.seal('hunter2') });
    expect(bind(template, { scope, previous: parameters }).parameters).toEqual(parameters);
    expect(bind(template, { scope, previous: { P: 'hunter2' } }).parameters).toEqual(parameters);
  });

  test('what needs a secret that is not at hand is unknown', () => {
    const scope = { ...scopeOf(), unseal: () => new Unknown('a stored secret') };
    const { Parameters } = sectionsWith('hunter2', { MinLength: 1 });
    const values = evaluate([fn('Base64', P), fn('ToJsonString', [P])], { ...EXTENDED, Parameters }, { scope });
    expect(values.map((value) => value.source)).toEqual(['Fn::Base64(a stored secret)', '["****"]']);
  });

  test.each([
    [P, { AllowedPattern: '\\d+' }, 'bad-parameter'],
    [P, { Type: 'AWS::EC2::VPC::Id' }, 'bad-parameter'],
    [P, { Type: 'AWS::SSM::Parameter::Value<String>' }, 'missing-ssm'],
    [fn('Select', P, []), {}, 'bad-expression'],
    [fn('Cidr', P, 1, 1), {}, 'bad-expression'],
    [fn('FindInMap', 'M', P, 'absent'), {}, 'missing-mapping'],
    [fn('FindInMap', P, P, P), {}, 'missing-mapping'],
    [fn('ImportValue', P), {}, 'exposed-secret'],
    [fn('Sub', '{{resolve:ssm:${P}}}'), {}, 'exposed-secret'],
    [fn('Sub', '{{resolve:secretsmanager:${P}}}'), {}, 'exposed-secret'],
    [{ 'Fn::ForEach::X': ['X', [P], { '${X}': 1 }] }, {}, 'exposed-secret'],
  ])('the refusal of %j with %j does not show the secret', (expression, declaration, code) => {
    const problems = problemsFrom(() => evaluate(expression, sectionsWith('hunter2', declaration)));
    expect(problems).toMatchObject([{ code }]);
    expect(JSON.stringify(problems)).not.toMatch(/hunter2|resolve:crowfly/);
  });
});

describe('dynamic references', () => {
  const ssm = { '/a': 'A$&', '/a:2': 'old', '/name': 'db', '/later': new Unknown('/later') };
  const resolve = (expression, scope = scopeOf({ ssm })) => evaluate(expression, {}, { scope });

  test.each([
    ['{{resolve:ssm:/a}}-{{resolve:ssm:/a:2}}', 'A$&-old'],
    [fn('Join', '', ['{{resolve:ssm:', '/a', '}}']), 'A$&'],
    [
      '{{resolve:secretsmanager:{{resolve:ssm:/name}}:SecretString:pw}}',
      '{{resolve:secretsmanager:db:SecretString:pw}}',
    ],
  ])('%j gives %j', (expression, expected) => {
    expect(resolve(expression)).toBe(expected);
  });

  test.each([
    '{{resolve:secretsmanager:db}}',
    '{{resolve:secretsmanager:rds!db-1:SecretString:password::}}',
    '{{resolve:secretsmanager:arn:aws:secretsmanager:eu-west-1:111122223333:secret:db-x:SecretString:a b:AWSPENDING}}',
    '{{ mustache }} and {{resolve:',
  ])('%s stays as it is', (text) => {
    expect(resolve(text)).toBe(text);
  });

  test('are read even while the text around them is unknown', () => {
    const scope = scopeOf({ ssm });
    const value = resolve(fn('Sub', '{{resolve:ssm:/name}} {{resolve:ssm:/later}} {{resolve:ssm:${Jobs}}}'), scope);
    expect(value.source).toBe('db ${/later} {{resolve:ssm:${Jobs}}}');
    expect(scope.asked).toEqual(['Jobs', 'ssm /name', 'ssm /later']);
  });

  test.each([
    ['{{resolve:ssm:/absent}}', /^missing-ssm/],
    ['{{resolve:ssm:/a:latest}}', /to ssm is malformed/],
    ['{{resolve:secretsmanager:db:SecretBinary}}', /to secretsmanager is malformed/],
    ['{{resolve:secretsmanager:}}', /to secretsmanager is malformed/],
    ['{{resolve:vault:db}}', /cannot read from "vault"/],
    ['{{resolve:ssm-secure:/pw}}', /not allowed in It of AWS::SQS::Queue/],
    [fn('Sub', '{{resolve:ssm-secure:${Jobs}}}'), /not allowed in It/],
    ['{{resolve:crowfly:0}}', /^reserved-reference/],
    [{ '{{resolve:crowfly:0}}': 1 }, /^reserved-reference/],
    [fn('Join', ':', ['{{resolve', 'crowfly', '0}}']), /^reserved-reference/],
  ])('%j is refused', (expression, expected) => {
    expect(described(() => resolve(expression))).toEqual([expect.stringMatching(expected)]);
  });

  test.each([
    ['AWS::IAM::User', { LoginProfile: { Password: '{{resolve:ssm-secure:/pw:3}}' } }],
    ['AWS::OpsWorks::Stack', { RdsDbInstances: [{ DbPassword: '{{resolve:ssm-secure:/pw}}' }] }],
  ])('%s can hold ssm-secure in %j', (Type, Properties) => {
    const { resources } = bind({ Resources: { R: { Type, Properties } } });
    expect(resources.get('R').properties(scopeOf())).toEqual(Properties);
  });
});

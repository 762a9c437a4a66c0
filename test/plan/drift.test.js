// The comparison, on answers that AWS gives and the sandbox does not.
import { expect, test } from 'vitest';
import { TypeCatalog } from '../../src/engine/catalog.ts';
import { compareWithLive } from '../../src/plan/drift/compare.ts';
import { steeredPaths } from '../../src/plan/drift/steering.ts';
import { describeType } from '../../src/plan/inputs.ts';
import { policy, tags } from '../support/aws.js';

const catalog = new TypeCatalog();
async function pathsOf(name, expected, live) {
  await catalog.load([`AWS::${name}`]);
  return compareWithLive(describeType(catalog, `AWS::${name}`), expected, live).differences.map(({ path }) => path);
}

const grant = (...statements) => ({ PolicyDocument: policy(...statements) });
const SEND = {
  Action: ['sqs:SendMessage'],
  Principal: { AWS: '111111111111' },
  Condition: { Bool: { 'aws:SecureTransport': true } },
};
const RESPELLED = {
  Sid: '',
  Action: 'SQS:SendMessage',
  Principal: { AWS: ['arn:aws:iam::111111111111:root'] },
  Condition: { Bool: { 'aws:SecureTransport': 'true' } },
};
const DENY = { Effect: 'Deny', Action: '*', Principal: '*' };
const variables = (Variables) => ({ Environment: { Variables } });
const steps = (...Choices) => JSON.stringify({ States: { Pick: { Choices } } });

test.for([
  ['a respelled policy', 'SQS::QueuePolicy', grant(SEND, DENY), grant(DENY, RESPELLED), []],
  [
    'a policy given as text',
    'SQS::QueuePolicy',
    { PolicyDocument: JSON.stringify(policy(SEND)) },
    grant(RESPELLED),
    [],
  ],
  [
    'a dropped condition',
    'SQS::QueuePolicy',
    grant(SEND),
    grant({ ...SEND, Condition: {} }),
    ['PolicyDocument.Statement.0.Condition.Bool'],
  ],
  [
    'marks among tags',
    'SQS::Queue',
    { Tags: tags({ a: '1', b: '2' }) },
    { Tags: tags({ b: '2', 'crowfly:owner': 'x', 'aws:y': 'z', a: '1' }) },
    [],
  ],
  [
    'a first tag, through Cloud Control',
    'Athena::WorkGroup',
    {},
    { State: 'ENABLED', Tags: tags({ a: '' }) },
    ['Tags'],
  ],
  ['a first variable', 'Lambda::Function', {}, variables({ DEBUG: '' }), ['Environment']],
  [
    'a removed variable',
    'Lambda::Function',
    variables({ A: '', B: 'b' }),
    variables({ B: 'b' }),
    ['Environment.Variables.A'],
  ],
  [
    'a rotated secret',
    'Lambda::Function',
    variables({ A: '{{resolve:secretsmanager:a}}' }),
    variables({ A: 'new' }),
    [],
  ],
  [
    'layers in another order',
    'Lambda::Function',
    { Layers: ['a', 'b'] },
    { Layers: ['b', 'a'] },
    ['Layers.0', 'Layers.1'],
  ],
  [
    'reformatted JSON',
    'StepFunctions::StateMachine',
    { DefinitionString: '{ "A": 1, "B": 2 }' },
    { DefinitionString: '{"B":2,"A":1}' },
    [],
  ],
  [
    'choices in another order',
    'StepFunctions::StateMachine',
    { DefinitionString: steps(1, 2) },
    { DefinitionString: steps(2, 1) },
    ['DefinitionString'],
  ],
  ['a minor release', 'RDS::DBInstance', { EngineVersion: '8.0' }, { EngineVersion: '8.0.41' }, []],
  ['another version', 'RDS::DBInstance', { EngineVersion: '8.0' }, { EngineVersion: '8.4.3' }, ['EngineVersion']],
])('%s', async ([, type, expected, live, paths]) => {
  expect(await pathsOf(type, expected, live)).toEqual(paths);
});

test('only the service that is scaled gives up its desired count', () => {
  const service = (Name) => ({
    type: 'AWS::ECS::Service',
    id: `arn:service/c/${Name}|c`,
    ref: `arn:service/c/${Name}`,
    attributes: { Name },
  });
  const target = { type: 'AWS::ApplicationAutoScaling::ScalableTarget', properties: { ResourceId: 'service/c/web' } };
  expect(['web', 'web-2', 'c'].map((name) => steeredPaths(service(name), [target]))).toEqual([
    ['DesiredCount'],
    [],
    [],
  ]);
});

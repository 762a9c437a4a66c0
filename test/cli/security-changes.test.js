import { expect, test } from 'vitest';
import { securityChanges } from '../../src/actions/security-changes.ts';
import { Unknown } from '../../src/core/value.ts';
import { change, planOf } from './samples.js';

const unknown = new Unknown('Source.Value');
const allow = { Effect: 'Allow', Action: 's3:GetObject', Resource: 'arn:aws:s3:::files/*' };
const deny = { ...allow, Effect: 'Deny' };
const document = (...Statement) => ({ Version: '2012-10-17', Statement });
const policy = (PolicyDocument) => ({ PolicyName: 'p', Roles: ['reader'], PolicyDocument });

const review = (...changes) => securityChanges(planOf(changes));
const created = (type, after) => change('create', 'Thing', type, { after });
const updated = (type, before, after) => change('update', 'Thing', type, { before, after });

test.each([
  ['an Allow', created('IAM::Policy', policy(document(allow)))],
  ['an Allow of all but one action', created('IAM::Policy', policy(document({ Effect: 'Allow', NotAction: 'a:b' })))],
  ['a removed Deny', updated('IAM::Policy', policy(document(deny)), policy(document()))],
  ['a deleted Deny', change('delete', 'Thing', 'IAM::Policy', { before: policy(document(deny)) })],
  ['a new holder', updated('IAM::Policy', policy(document(allow)), { ...policy(document(allow)), Users: ['u'] })],
  ['an unknown document', created('IAM::Policy', policy(unknown))],
  ['unknown statements', created('IAM::Policy', policy({ Statement: unknown }))],
  ['an unknown statement', created('IAM::Policy', policy(document(unknown)))],
  ['an unknown effect', created('IAM::Policy', policy(document({ ...allow, Effect: unknown })))],
  ['unknown holders', created('IAM::Policy', { Groups: unknown, PolicyDocument: document(allow) })],
  ['a policy attached elsewhere', created('IAM::ManagedPolicy', { PolicyDocument: document(allow) })],
  ['a role policy', created('IAM::RolePolicy', { RoleName: 'r', PolicyDocument: document(allow) })],
  ['a JSON string', created('SQS::QueuePolicy', { Queues: ['q'], PolicyDocument: JSON.stringify(document(allow)) })],
  ['an unknown key policy', created('KMS::Key', { KeyPolicy: unknown })],
  ['unknown inline policies', created('IAM::Role', { Policies: unknown })],
  ['an unknown inline document', created('IAM::Role', { Policies: [{ PolicyName: 'p', PolicyDocument: unknown }] })],
  ['unknown managed policies', created('IAM::Role', { ManagedPolicyArns: unknown })],
  ['unknown rules', created('EC2::SecurityGroup', { SecurityGroupIngress: unknown })],
  ['a function permission', created('Lambda::Permission', { Action: 'a:b', FunctionName: unknown, Principal: '*' })],
  [
    'a policy behind a property of a similar name',
    created('SecretsManager::ResourcePolicy', { BlockPublicPolicy: true, ResourcePolicy: document(allow) }),
  ],
])('%s broadens', async (_, resource) => {
  expect(await review(resource)).toEqual({ broadens: true, tables: expect.stringMatching(/ in Shop\n┌/) });
});

test.each([
  ['a removed Allow', updated('IAM::Policy', policy(document(allow)), policy(document()))],
  ['an added Deny', created('IAM::Policy', policy(document(deny)))],
])('%s is shown, and does not broaden', async (_, resource) => {
  expect(await review(resource)).toEqual({ broadens: false, tables: expect.stringContaining('s3:GetObject') });
});

test.each([
  ['a queue', created('SQS::Queue', { RedrivePolicy: { maxReceiveCount: 3, deadLetterTargetArn: unknown } })],
  ['a retained policy', change('retain', 'Thing', 'IAM::Policy', { before: policy(document(deny)) })],
  [
    'a policy rewritten as text',
    updated('IAM::Policy', policy(document(allow)), policy(JSON.stringify(document(allow)))),
  ],
])('%s changes no permission', async (_, resource) => {
  expect(await review(resource)).toBeUndefined();
});

test('tables name constructs, mask secrets and hold no control codes', async () => {
  const reading = (...Resource) => policy(document({ ...allow, Resource }));
  const { broadens, tables } = await review(
    change('create', 'Data/Files', 'S3::Bucket', { after: {} }),
    updated(
      'IAM::Policy',
      reading('{{resolve:crowfly:one}}'),
      reading('{{resolve:crowfly:two}}', new Unknown('${DataFiles1A2B.Arn}/*'), 'bell\u0007'),
    ),
  );
  expect(broadens).toBe(true);
  expect(tables).toContain('│ ${Data/Files.Arn}/*');
  expect(tables).toContain('****');
  expect(tables).not.toMatch(/resolve|[^\P{Cc}\n]/u);
});

test('a change from one secret to another is not masked away', async () => {
  const sealed = (address) => policy(document({ ...allow, Resource: `{{resolve:crowfly:${address}}}` }));
  expect(await review(updated('IAM::Policy', sealed('one'), sealed('two')))).toMatchObject({ broadens: true });
});

test('two resources of one short name do not hide each other', async () => {
  const second = { ...created('IAM::Policy', policy(document(deny))), logicalId: 'Other', path: 'Shop/Thing' };
  expect(await review(created('IAM::Policy', policy(document(allow))), second)).toMatchObject({ broadens: true });
});

test('a policy that cannot be read needs approval', async () => {
  expect(await review(created('IAM::Policy', policy(document(null))))).toEqual({
    broadens: true,
    tables: expect.stringContaining('could not be tabulated'),
  });
});

import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ACCOUNT } from '../support/aws.js';
import { cdk, newProject } from '../support/project.js';
import { refuse, useSandbox } from '../support/sandbox.js';

const sandbox = useSandbox();
const CDK_LIB = JSON.stringify(createRequire(import.meta.url).resolve('aws-cdk-lib'));

const queue = (scope, id, properties) => new cdk.CfnResource(scope, id, { type: 'AWS::SQS::Queue', properties });

/** Runs a deploy that must be refused in good order, and gives its message on one line. */
async function refusal(project, args, options) {
  const { stdout, stderr, calls } = await project.run(args, { ...options, code: 1 });
  expect(calls.filter(({ writes }) => writes)).toEqual([]);
  expect(stdout).toBe('');
  expect(stderr).toContain('Nothing was changed.');
  expect(stderr).not.toMatch(/node:internal|node_modules|\[unexpected\]/);
  expect(stderr.match(/^ +Next: /gm)).toHaveLength(stderr.match(/^Error: /gm).length);
  return stderr.replace(/\s+/g, ' ');
}

test('no app, and an app that throws', async () => {
  const project = await newProject(sandbox);
  expect(await refusal(project, ['deploy'])).toContain('no CDK app is configured');

  project.write(
    'app.js',
    `const cdk = require(${CDK_LIB});
    new cdk.aws_sqs.Queue(new cdk.Stack(new cdk.App(), 'App'), 'Jobs', { queueName: 'jobs', fifo: true });`,
  );
  const message = await refusal(project, ['deploy', '--app', 'node app.js']);
  expect(message).toContain("FIFO queue names must end in '.fifo'");
  expect(message).toContain('App/Jobs');
});

test('an error annotation stops the deploy', async () => {
  const project = await newProject(sandbox);
  project.synth((stack) => cdk.Annotations.of(queue(stack, 'Jobs')).addError('too \u001b[2Jslow'));
  const message = await refusal(project, project.argsFor('deploy'));
  expect(message).toMatch(/too slow \[construct-error\] at App\/Jobs/);
  expect(message).not.toContain('\u001b');
});

test('a template that is cyclic, or not JSON', async () => {
  const project = await newProject(sandbox);
  const assembly = project.synth((stack) => {
    queue(stack, 'Egg', { QueueName: cdk.Fn.getAtt('Hen', 'QueueName') });
    queue(stack, 'Hen', { QueueName: cdk.Fn.getAtt('Egg', 'QueueName') });
  });
  expect(await refusal(project, project.argsFor('deploy'))).toMatch(/Egg -> Hen -> Egg \S+ at App\/Egg/);

  const file = join(assembly, 'App.template.json');
  writeFileSync(file, readFileSync(file, 'utf8').slice(0, 200));
  expect(await refusal(project, project.argsFor('deploy'))).toMatch(/not valid JSON.*App\.template\.json/);
});

test('every type, property and attribute that cannot be deployed is named at once', async () => {
  const project = await newProject(sandbox);
  project.synth((stack) => {
    const sound = queue(stack, 'Sound');
    const types = { Slip: 'AWS::SQS::Queu', NoRoute: 'AWS::SDB::Domain', New: 'AWS::Future::Thing' };
    for (const [id, type] of Object.entries(types)) new cdk.CfnResource(stack, id, { type });
    queue(stack, 'Property', { DelaySecond: 1 });
    queue(stack, 'Scalar', { DelaySeconds: '1.5' });
    queue(stack, 'Attribute', { QueueName: sound.getAtt('Name') });
    queue(stack, 'Dangling', { QueueName: cdk.Fn.ref('Nobody') });
    queue(stack, 'Import', { QueueName: cdk.Fn.importValue('absent') });
    queue(stack, 'Lookup', { QueueName: '{{resolve:ssm:absent}}' });
  });

  const errors = (await refusal(project, project.argsFor('deploy'))).split('Error: ').slice(1);
  expect(Object.fromEntries(errors.map((error) => [/ at App\/(\w+)/.exec(error)[1], error]))).toEqual({
    Slip: expect.stringMatching(/no resource type AWS::SQS::Queu .*Did you mean "?AWS::SQS::Queue/),
    NoRoute: expect.stringContaining('no provider for AWS::SDB::Domain, and Cloud Control cannot provision it'),
    New: expect.stringContaining('no resource type AWS::Future::Thing'),
    Property: expect.stringMatching(/DelaySecond\b.*Did you mean "?DelaySeconds/),
    Scalar: expect.stringMatching(/DelaySeconds .*must be an integer/),
    Attribute: expect.stringMatching(/has no attribute Name.*QueueName/),
    Dangling: expect.stringContaining('Nobody'),
    Import: expect.stringContaining('no export named absent'),
    Lookup: expect.stringContaining('SSM parameter absent does not exist'),
  });
});

test('credentials that are absent, expired or for another account', async () => {
  const project = await newProject(sandbox);
  project.synthApp((app) => queue(new cdk.Stack(app, 'App', { env: { account: '999988887777' } }), 'Jobs'));
  const deploy = (options) => refusal(project, project.argsFor('deploy'), options);

  const env = { AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined };
  expect(await deploy({ env })).toMatch(/no AWS credentials were found.*--sandbox/);
  expect(await deploy()).toContain(
    `in account 999988887777, but the credentials are for ${ACCOUNT} [wrong-account] at App`,
  );

  // The account of these keys is remembered by now, so S3 is the first to see them.
  project.synth((stack) => queue(stack, 'Jobs'));
  sandbox.intercept((call) => refuse(call, { status: 400, code: 'ExpiredToken', message: 'The token has expired' }));
  expect(await deploy()).toMatch(/credentials have expired.*sign in again/);
});

test('a slip in a parameter, a tag or the state bucket', async () => {
  const project = await newProject(sandbox);
  project.synth((stack) => queue(stack, 'Jobs', { QueueName: new cdk.CfnParameter(stack, 'Name', { default: 'a' }) }));
  const deploy = (...flags) => refusal(project, project.argsFor('deploy', flags));

  const message = await deploy('--parameters', 'Nane=hunter2', '--parameters', 'Ap:Name=hunter2', '-t', 'aws:team=a');
  expect(message).toMatch(/parameter Nane.*Did you mean "?Name.*parameter Ap:Name.*Did you mean "?App:Name/);
  expect(message).toContain('the stack tag "aws:team" starts with "aws:"');
  expect(message).not.toContain('hunter2');
  expect(await deploy('--state-bucket', 'mistyped')).toContain('the state bucket mistyped does not exist');
  expect(await deploy('--state-bucket', 's3://team/state')).toMatch(/not the name of a bucket.*--state-prefix/);
});

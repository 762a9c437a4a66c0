import { mkdtempSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { loadSchemas } from '../../src/schema/load.ts';
import { resourceTypesOf } from '../../src/template/bind.ts';
import { checkProperties } from '../../src/template/properties.ts';
import { bind, scopeOf } from './world.js';

function synthesize() {
  const outdir = mkdtempSync(join(tmpdir(), 'crowfly-template-'));
  onTestFinished(() => rmSync(outdir, { recursive: true }));
  const cdk = createRequire(import.meta.url)('aws-cdk-lib');
  const { aws_lambda: lambda, aws_sqs: sqs, aws_ssm: ssm, Fn } = cdk;

  const app = new cdk.App({ outdir, analyticsReporting: true, context: { 'aws:cdk:enable-path-metadata': true } });
  const stack = new cdk.Stack(app, 'Shop');
  const seconds = new cdk.CfnParameter(stack, 'Seconds', { type: 'Number', default: 30, maxValue: 900 });
  const token = new cdk.CfnParameter(stack, 'Token', { noEcho: true, minLength: 4 });
  const slow = new cdk.CfnCondition(stack, 'Slow', { expression: Fn.conditionEquals(seconds, 900) });
  const sizes = new cdk.CfnMapping(stack, 'Sizes', { mapping: { 'us-east-1': { size: 'large' } } });
  const jobs = new sqs.Queue(stack, 'Jobs', { visibilityTimeout: cdk.Duration.seconds(seconds.valueAsNumber) });
  new sqs.CfnQueue(stack, 'Overflow').cfnOptions.condition = slow;
  const worker = new lambda.Function(stack, 'Worker', {
    runtime: lambda.Runtime.NODEJS_22_X,
    handler: 'index.handler',
    code: lambda.Code.fromInline('exports.handler = async () => `${1}`;'),
    environment: {
      QUEUE: jobs.queueUrl,
      TOKEN: token.valueAsString,
      SIZE: sizes.findInMap(stack.region, 'size', 'small'),
      DOMAIN: ssm.StringParameter.valueForStringParameter(stack, '/domain'),
      PASSWORD: cdk.SecretValue.secretsManager('db', { jsonField: 'password' }).unsafeUnwrap(),
      ZONES: cdk.Token.asString(Fn.len(Fn.getAzs())),
    },
  });
  jobs.grantSendMessages(worker);
  stack.exportValue(jobs.queueArn, { name: 'jobs' });
  return app.synth().getStackByName('Shop').template;
}

test('a template from aws-cdk-lib binds, evaluates and fits the real schemas', async () => {
  const template = synthesize();
  const schemas = await loadSchemas(resourceTypesOf(template));
  const scope = scopeOf({ ssm: { '/domain': 'example.com' } });
  const { resources, outputs, parameters } = bind(template, { scope, supplied: { Token: 'hunter2' } });
  const byPath = Object.fromEntries(
    [...resources.values()].map((resource) => [
      resource.path,
      checkProperties(schemas.get(resource.type), resource.properties(scope)),
    ]),
  );
  const jobsId = [...resources.keys()].find((id) => id.startsWith('Jobs'));

  expect(Object.keys(byPath)).toEqual([
    'Shop/Jobs/Resource',
    'Shop/Worker/ServiceRole/Resource',
    'Shop/Worker/ServiceRole/DefaultPolicy/Resource',
    'Shop/Worker/Resource',
  ]);
  expect(byPath['Shop/Jobs/Resource']).toEqual({ VisibilityTimeout: 30 });
  expect(byPath['Shop/Worker/ServiceRole/Resource'].ManagedPolicyArns).toEqual([
    'arn:aws:iam::aws:policy/service-role/AWSLambdaBasicExecutionRole',
  ]);
  expect(byPath['Shop/Worker/Resource'].Environment.Variables).toEqual({
    QUEUE: { source: jobsId },
    TOKEN: parameters.Token,
    SIZE: 'small',
    DOMAIN: 'example.com',
    PASSWORD: '{{resolve:secretsmanager:db:SecretString:password::}}',
    ZONES: '2',
  });
  expect(parameters).toEqual({ Token: scope.seal('hunter2') });
  expect([...outputs.values()].map((output) => [output.exportName, output.value(scope).source])).toEqual([
    ['jobs', `${jobsId}.Arn`],
  ]);
});

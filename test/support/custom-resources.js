// A custom resource whose properties say how its handler behaves, and ways to see what the handler was asked.
import { S3 } from '@aws-sdk/client-s3';
import { handler } from '../engine/scene.js';
import { ACCOUNT } from './aws.js';
import { cdk } from './project.js';

// `On<RequestType>` is one of fail, crash, silent and call. The id is `Name`. `Secret` is reversed and sent with NoEcho.
const SOURCE = `const response = require('cfn-response');
exports.handler = async (message, context) => {
  const event = message.Records ? JSON.parse(message.Records[0].Sns.Message) : message;
  const { Name, Value, Secret, ['On' + event.RequestType]: act } = event.ResourceProperties;
  console.log('about to', act, JSON.stringify(event));
  if (act === 'crash') process.exit(7);
  if (act === 'silent') return new Promise((resolve) => setTimeout(resolve, 600000));
  const data = { Echo: Secret ? [...Secret].reverse().join('') : Value, 'Dotted.Key': 7 };
  let status = act === 'fail' ? 'FAILED' : 'SUCCESS';
  if (act === 'call') {
    const { STS } = require('@aws-sdk/client-sts');
    await new STS().getSessionToken({}).catch((error) => { console.log(error.message); status = 'FAILED'; });
  }
  await response.send(event, context, status, data, Name, Boolean(Secret));
};`;

export const obedientHandler = (stack, props) =>
  handler(stack, 'Handler', {
    code: cdk.aws_lambda.Code.fromInline(SOURCE),
    timeout: cdk.Duration.minutes(15),
    ...props,
  });

export const thing = (stack, properties, { id = 'Thing', serviceToken, ...props } = {}) =>
  new cdk.CustomResource(stack, id, {
    serviceToken: serviceToken ?? (stack.node.tryFindChild('Handler') ?? obedientHandler(stack)).functionArn,
    resourceType: 'Custom::Thing',
    properties: { Name: 'one', Value: 'a', ...properties },
    ...props,
  });

/** The custom resource requests among `calls`. */
export const requestsIn = (calls) =>
  calls
    .filter(({ operation }) => operation === 'Invoke' || operation === 'Publish')
    .map(({ input }) => JSON.parse(input.Message ?? input.Payload))
    .filter(({ ResponseURL }) => ResponseURL?.startsWith('http'));

/** Each as `Update one a>b`: its type, its physical id, and its old and new `Value`. */
export const storyOf = (calls) =>
  requestsIn(calls).map(({ RequestType, PhysicalResourceId, OldResourceProperties: old, ResourceProperties }) =>
    [RequestType, PhysicalResourceId, (old ? `${old.Value}>` : '') + ResourceProperties.Value]
      .filter(Boolean)
      .join(' '),
  );

export async function storedResponses(sandbox) {
  const s3 = sandbox.client(S3);
  const Bucket = (await s3.listBuckets({})).Buckets.find(({ Name }) =>
    Name.startsWith(`crowfly-assets-${ACCOUNT}`),
  ).Name;
  return (await s3.listObjectsV2({ Bucket, Prefix: 'responses/' })).Contents ?? [];
}

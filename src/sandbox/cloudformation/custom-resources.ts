import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { PutObjectCommand, type S3Client } from '@aws-sdk/client-s3';
import { getSignedUrl } from '@aws-sdk/s3-request-presigner';
import { s3Presigning } from '../../aws/services/s3.ts';
import { SECOND } from '../../core/clock.ts';
import { sameJson } from '../../core/json.ts';
import { deliver } from '../../providers/custom/delivery.ts';
import { readResponse } from '../../providers/custom/response.ts';
import { customResourceSchema } from '../../schema/resource-schema.ts';
import { checkProperties } from '../../template/properties.ts';
import { readText } from '../../template/scalars.ts';
import { unlessRefused } from '../gaps/gap.ts';
import type { Lifecycle } from './lifecycle.ts';
import type { Context, Resource, Stack } from './stack.ts';

const USUAL_TIMEOUT = 3600;
const POLL = 50;
const Key = 'response';

const sent = ({ type, properties }: Resource) => checkProperties(customResourceSchema(type), properties);

/** The handler answers into a bucket that lasts as long as the request. */
async function answerTo({ call, types, host }: Context, { properties }: Resource, request: object): Promise<string> {
  const aws = types.aws(call).with({ signal: host.signal });
  const ServiceToken = readText(properties.ServiceToken) ?? '';
  const deadline = Date.now() + Number(properties.ServiceTimeout ?? USUAL_TIMEOUT) * SECOND;
  const Bucket = `cloudformation-response-${randomUUID()}`;
  const s3 = <Result>(operation: string, input = {}) =>
    call.sandboxIn('us-east-1')<Result>(operation, { Bucket, ...input }, 's3');
  await s3('CreateBucket');
  try {
    const ResponseURL = await getSignedUrl(aws.client(s3Presigning) as S3Client, new PutObjectCommand({ Bucket, Key }));
    const { crash } = await deliver(aws, ServiceToken, { ...request, ServiceToken, ResponseURL });
    for (;;) {
      const answer = await unlessRefused(s3<{ Body: Uint8Array }>('GetObject', { Key }), 'NoSuchKey');
      if (answer) return Buffer.from(answer.Body).toString();
      if (crash !== undefined || Date.now() > deadline)
        throw new Error(`CloudFormation did not receive a response from your Custom Resource. ${crash ?? ''}`.trim());
      await setTimeout(POLL, undefined, { signal: host.signal });
    }
  } finally {
    await s3('DeleteObject', { Key });
    await s3('DeleteBucket');
  }
}

export function customLifecycle(context: Context, stack: Stack): Lifecycle {
  async function send(RequestType: string, resource: Resource, more = {}): Promise<void> {
    const request = {
      RequestType,
      RequestId: randomUUID(),
      StackId: stack.id,
      LogicalResourceId: resource.logicalId,
      PhysicalResourceId: resource.id,
      ResourceType: resource.type,
      ResourceProperties: sent(resource),
      ...more,
    };
    const { succeeded, reason, id, data } = readResponse(await answerTo(context, resource, request));
    // A create that fails is sent a Delete too.
    if (RequestType === 'Create') resource.id = resource.ref = id;
    if (!succeeded)
      throw new Error(`Received response status [FAILED] from custom resource. Message returned: ${reason}`);
    Object.assign(resource, { id, ref: id, attributes: data });
  }

  return {
    create: (resource) => send('Create', resource),
    async update(resource, _, previous) {
      if (resource.properties.ServiceToken !== previous.properties.ServiceToken)
        throw new Error('Modifying service token is not allowed.');
      if (!sameJson(sent(resource), sent(previous)))
        await send('Update', resource, { OldResourceProperties: sent(previous) });
    },
    delete: (resource) => send('Delete', resource),
  };
}

// Code that is not among the app's assets.
import { GetLayerVersionByArnCommand } from '@aws-sdk/client-lambda';
import { GetObjectCommand, type GetObjectRequest } from '@aws-sdk/client-s3';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { lambda } from '../../aws/services/lambda.ts';
import { s3 } from '../../aws/services/s3.ts';
import { CrowflyError, messageOf } from '../../core/errors.ts';

export async function codeInS3(aws: Aws, object: GetObjectRequest): Promise<Buffer> {
  const { Body } = await aws.send(s3, new GetObjectCommand(object));
  return Buffer.from(await present(Body, 'the code').transformToByteArray());
}

export async function publishedLayer(aws: Aws, Arn: string): Promise<Buffer> {
  const { Content } = await aws.send(lambda, new GetLayerVersionByArnCommand({ Arn }));
  try {
    const reply = await aws.unlessStopped(fetch(present(Content?.Location, "the layer's location")));
    if (!reply.ok) throw new Error(`HTTP ${reply.status}`);
    return Buffer.from(await aws.unlessStopped(reply.arrayBuffer()));
  } catch (error) {
    const summary = `the layer ${Arn} could not be downloaded`;
    // The location is signed, so it is not shown.
    const detail = messageOf(error).replace(/\?\S+/g, '');
    throw new CrowflyError({
      code: 'layer-not-downloaded',
      summary,
      detail,
      next: 'check the network, and try again.',
    });
  }
}

// Few resources read a file, so import this lazily: the rest should not pay for loading S3's client.
import { GetObjectCommand, type GetObjectRequest } from '@aws-sdk/client-s3';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { s3 } from '../../aws/services/s3.ts';

export async function download(aws: Aws, where: GetObjectRequest): Promise<Buffer> {
  const { Body } = await aws.send(s3, new GetObjectCommand(where));
  return Buffer.from(await present(Body, `the contents of ${where.Key}`).transformToByteArray());
}

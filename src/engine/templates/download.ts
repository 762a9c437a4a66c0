import { GetObjectCommand } from '@aws-sdk/client-s3';
import type { HttpRequest } from '@smithy/types';
import { AwsError } from '../../aws/aws-error.ts';
import type { Aws } from '../../aws/aws.ts';
import { redirectedRegion } from '../../aws/own-bucket.ts';
import { present } from '../../aws/present.ts';
import { s3 } from '../../aws/services/s3.ts';
import { decodeText } from '../../core/decode-text.ts';
import { CrowflyError } from '../../core/errors.ts';
import { checkSize } from '../../core/size-limits.ts';
import { isS3Host, type S3Location } from './s3-url.ts';

/** Sends the URL as it was signed, in place of our own signature. A custom endpoint keeps the call. */
function sendAsSigned(command: GetObjectCommand, { hostname, pathname, searchParams }: URL): void {
  command.middlewareStack.add(
    (next) => (args) => {
      const request = args.request as HttpRequest;
      const query = Object.fromEntries(searchParams);
      if (isS3Host(request.hostname))
        Object.assign(request, { hostname, path: pathname, query, headers: { host: hostname } });
      return next(args);
    },
    { step: 'deserialize', priority: 'low' },
  );
}

export async function download(aws: Aws, { bucket, key, version, signed, region = aws.region }: S3Location) {
  const at = `s3://${bucket}/${key}`;
  const get = (from: string) => {
    const command = new GetObjectCommand({ Bucket: bucket, Key: key, VersionId: version });
    if (signed) sendAsSigned(command, signed);
    return aws.inRegion(from).send(s3, command);
  };
  try {
    const { Body, ContentLength = 0 } = await get(region).catch((error: unknown) => {
      const home = redirectedRegion(error, region);
      if (home === undefined) throw error;
      return get(home);
    });
    const body = present(Body, 'a body');
    try {
      checkSize('template', ContentLength, at);
    } catch (error) {
      await body.transformToWebStream().cancel();
      throw error;
    }
    return decodeText(await body.transformToByteArray(), at);
  } catch (error) {
    if (!(error instanceof AwsError)) throw error;
    throw new CrowflyError({
      code: 'unreadable-template',
      summary: `${at} cannot be read`,
      detail: error.message,
      next: 'check that it exists before the deploy starts, and that these credentials may read it.',
    });
  }
}

import type { Aws } from '../../aws/aws.ts';
import type { Api_BodyS3Location } from '../../schema/generated/aws-apigatewayv2.ts';
import { download } from '../parts/s3-file.ts';

export async function downloadDefinition(aws: Aws, { Bucket, Key, Version, Etag }: Api_BodyS3Location) {
  return new TextDecoder().decode(await download(aws, { Bucket, Key, VersionId: Version, IfMatch: Etag }));
}

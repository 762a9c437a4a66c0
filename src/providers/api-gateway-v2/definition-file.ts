import { GetObjectCommand } from '@aws-sdk/client-s3';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { s3 } from '../../aws/services/s3.ts';
import type { Api_BodyS3Location } from '../../schema/generated/aws-apigatewayv2.ts';

export async function downloadDefinition(aws: Aws, { Bucket, Key, Version, Etag }: Api_BodyS3Location) {
  const { Body } = await aws.send(s3, new GetObjectCommand({ Bucket, Key, VersionId: Version, IfMatch: Etag }));
  return present(Body, 'the OpenAPI definition').transformToString();
}

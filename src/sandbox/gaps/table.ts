import { apiGatewayV2Gaps } from './apigatewayv2.ts';
import { dynamodbGaps } from './dynamodb.ts';
import { eventsGaps } from './events.ts';
import { iamGaps } from './iam.ts';
import { kmsGaps } from './kms.ts';
import { lambdaGaps } from './lambda.ts';
import { logsGaps } from './logs.ts';
import { s3OwnerGaps, s3PolicyGaps } from './s3-access.ts';
import { s3WriteGaps } from './s3-writes.ts';
import { s3Gaps } from './s3.ts';
import { secretsManagerGaps } from './secretsmanager.ts';
import { snsGaps } from './sns.ts';
import { sqsGaps } from './sqs.ts';
import { ssmGaps } from './ssm.ts';
import type { GapTable } from './stages.ts';

/** Gap fixes by botocore's name for the service. A call passes through a service's entries from left to right. */
export const GAPS: GapTable = {
  apigatewayv2: [apiGatewayV2Gaps],
  dynamodb: [dynamodbGaps],
  events: [eventsGaps],
  iam: [iamGaps],
  kms: [kmsGaps],
  lambda: [lambdaGaps],
  logs: [logsGaps],
  s3: [s3OwnerGaps, s3Gaps, s3PolicyGaps, s3WriteGaps],
  secretsmanager: [secretsManagerGaps],
  sns: [snsGaps],
  sqs: [sqsGaps],
  ssm: [ssmGaps],
};

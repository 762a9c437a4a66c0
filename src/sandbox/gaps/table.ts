import { acmGaps } from './acm/index.ts';
import { apiGatewayGaps } from './apigateway/index.ts';
import { apiGatewayV2Gaps } from './apigatewayv2/index.ts';
import { applicationAutoScalingGaps } from './application-autoscaling/index.ts';
import { appSyncGaps } from './appsync/index.ts';
import { autoScalingGaps } from './autoscaling/index.ts';
import { cloudControlGaps } from './cloudcontrol/index.ts';
import { cloudFormationGaps } from './cloudformation/index.ts';
import { cloudFrontGaps } from './cloudfront/index.ts';
import { cloudWatchGaps } from './cloudwatch/index.ts';
import { codeBuildGaps } from './codebuild/index.ts';
import { codeCommitGaps } from './codecommit/index.ts';
import { codeDeployGaps } from './codedeploy/index.ts';
import { cognitoIdentityGaps } from './cognito-identity/index.ts';
import { cognitoIdpGaps } from './cognito-idp/index.ts';
import { dynamodbGaps } from './dynamodb/index.ts';
import { imageParameterGaps } from './ec2/compute/image-parameters.ts';
import { ec2Gaps } from './ec2/index.ts';
import { ecsGaps } from './ecs/index.ts';
import { elastiCacheGaps } from './elasticache/index.ts';
import { elbV2Gaps } from './elbv2/index.ts';
import { elasticsearchGaps } from './es/index.ts';
import { eventsGaps } from './events/index.ts';
import { firehoseGaps } from './firehose/index.ts';
import { fsxGaps } from './fsx/index.ts';
import { iamGaps } from './iam/index.ts';
import { kinesisGaps } from './kinesis/index.ts';
import { kmsGaps } from './kms/index.ts';
import { lambdaGaps } from './lambda/index.ts';
import { invocationGaps } from './lambda/invocation/index.ts';
import { logsGaps } from './logs/index.ts';
import { rdsGaps } from './rds/index.ts';
import { route53Gaps } from './route53/index.ts';
import { s3Gaps } from './s3/index.ts';
import { sageMakerGaps } from './sagemaker/index.ts';
import { schedulerGaps } from './scheduler/index.ts';
import { secretsManagerGaps } from './secretsmanager/index.ts';
import { serviceDiscoveryGaps } from './servicediscovery/index.ts';
import { snsGaps } from './sns/index.ts';
import { sqsGaps } from './sqs/index.ts';
import { ssmGaps } from './ssm/index.ts';
import type { GapTable } from './stages.ts';
import { stepFunctionsGaps } from './stepfunctions/index.ts';
import { taggingGaps } from './tagging/index.ts';

/** Gap fixes by botocore's name for the service. A call passes through a list of them from left to right. */
export const GAPS: GapTable = {
  acm: acmGaps,
  apigateway: apiGatewayGaps,
  apigatewayv2: apiGatewayV2Gaps,
  'application-autoscaling': applicationAutoScalingGaps,
  appsync: appSyncGaps,
  autoscaling: autoScalingGaps,
  cloudcontrol: cloudControlGaps,
  cloudformation: cloudFormationGaps,
  cloudfront: cloudFrontGaps,
  cloudwatch: cloudWatchGaps,
  codebuild: codeBuildGaps,
  codecommit: codeCommitGaps,
  codedeploy: codeDeployGaps,
  'cognito-identity': cognitoIdentityGaps,
  'cognito-idp': cognitoIdpGaps,
  dynamodb: dynamodbGaps,
  ec2: ec2Gaps,
  ecs: ecsGaps,
  elasticache: elastiCacheGaps,
  elbv2: elbV2Gaps,
  es: elasticsearchGaps,
  events: eventsGaps,
  firehose: firehoseGaps,
  fsx: fsxGaps,
  iam: iamGaps,
  kinesis: kinesisGaps,
  kms: kmsGaps,
  lambda: [invocationGaps, lambdaGaps].flat(),
  logs: logsGaps,
  rds: rdsGaps,
  resourcegroupstaggingapi: taggingGaps,
  route53: route53Gaps,
  s3: s3Gaps,
  sagemaker: sageMakerGaps,
  scheduler: schedulerGaps,
  secretsmanager: secretsManagerGaps,
  servicediscovery: serviceDiscoveryGaps,
  sns: snsGaps,
  sqs: sqsGaps,
  ssm: [imageParameterGaps, ssmGaps],
  stepfunctions: stepFunctionsGaps,
};

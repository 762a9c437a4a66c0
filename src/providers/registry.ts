import { setImmediate } from 'node:timers/promises';
import { own } from '../core/json.ts';
import { serviceKey } from '../schema/resource-schema.ts';
import type { Provider } from './provider.ts';

// Each service is a chunk of its own, so a deploy loads only the SDK clients that it uses.
const SERVICES: Record<string, () => Promise<{ providers: readonly Provider[] }>> = {
  'aws-apigateway': () => import('./api-gateway/index.ts'),
  'aws-apigatewayv2': () => import('./api-gateway-v2/index.ts'),
  'aws-applicationautoscaling': () => import('./application-auto-scaling/index.ts'),
  'aws-appsync': () => import('./appsync/index.ts'),
  'aws-autoscaling': () => import('./auto-scaling/index.ts'),
  'aws-certificatemanager': () => import('./acm/index.ts'),
  'aws-cloudformation': () => import('./cloudformation/index.ts'),
  'aws-cloudfront': () => import('./cloudfront/index.ts'),
  'aws-cloudwatch': () => import('./cloudwatch/index.ts'),
  'aws-codebuild': () => import('./codebuild/index.ts'),
  'aws-codecommit': () => import('./codecommit/index.ts'),
  'aws-cognito': () => import('./cognito/index.ts'),
  'aws-directoryservice': () => import('./directory-service/index.ts'),
  'aws-dynamodb': () => import('./dynamodb/index.ts'),
  'aws-ec2': () => import('./ec2/index.ts'),
  'aws-ecr': () => import('./ecr/index.ts'),
  'aws-ecs': () => import('./ecs/index.ts'),
  'aws-elasticache': () => import('./elasticache/index.ts'),
  'aws-elasticloadbalancingv2': () => import('./elb/index.ts'),
  'aws-elasticsearch': () => import('./elasticsearch/index.ts'),
  'aws-events': () => import('./events/index.ts'),
  'aws-fsx': () => import('./fsx/index.ts'),
  'aws-glue': () => import('./glue/index.ts'),
  'aws-iam': () => import('./iam/index.ts'),
  'aws-kinesis': () => import('./kinesis/index.ts'),
  'aws-kinesisfirehose': () => import('./firehose/index.ts'),
  'aws-kms': () => import('./kms/index.ts'),
  'aws-lambda': () => import('./lambda/index.ts'),
  'aws-logs': () => import('./logs/index.ts'),
  'aws-rds': () => import('./rds/index.ts'),
  'aws-route53': () => import('./route-53/index.ts'),
  'aws-s3': () => import('./s3/index.ts'),
  'aws-sagemaker': () => import('./sagemaker/index.ts'),
  'aws-scheduler': () => import('./scheduler/index.ts'),
  'aws-secretsmanager': () => import('./secrets-manager/index.ts'),
  'aws-servicediscovery': () => import('./cloud-map/index.ts'),
  'aws-sns': () => import('./sns/index.ts'),
  'aws-sqs': () => import('./sqs/index.ts'),
  'aws-ssm': () => import('./ssm/index.ts'),
  'aws-stepfunctions': () => import('./step-functions/index.ts'),
};

async function loadServices(keys: Iterable<string>): Promise<Map<string, Provider>> {
  const found = new Map<string, Provider>();
  for (const load of [...keys].flatMap((key) => own(SERVICES, key) ?? [])) {
    // A chunk loads in one go. Between chunks, the calls in flight get on with their handshakes.
    await setImmediate();
    for (const provider of (await load()).providers) found.set(provider.type, provider);
  }
  return found;
}

/** The providers of every service that `types` belong to, by type. */
export const loadProviders = (types: Iterable<string>) => loadServices(new Set([...types].map(serviceKey)));

export const loadAllProviders = () => loadServices(Object.keys(SERVICES));

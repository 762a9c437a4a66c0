import { own } from '../core/json.ts';
import { serviceKey } from '../schema/resource-schema.ts';
import type { Provider } from './provider.ts';

// Each service is a chunk of its own, so a deploy loads only the SDK clients that it uses.
const SERVICES: Record<string, () => Promise<{ providers: readonly Provider[] }>> = {
  'aws-apigatewayv2': () => import('./api-gateway-v2/index.ts'),
  'aws-dynamodb': () => import('./dynamodb/index.ts'),
  'aws-events': () => import('./events/index.ts'),
  'aws-iam': () => import('./iam/index.ts'),
  'aws-kms': () => import('./kms/index.ts'),
  'aws-lambda': () => import('./lambda/index.ts'),
  'aws-logs': () => import('./logs/index.ts'),
  'aws-s3': () => import('./s3/index.ts'),
  'aws-secretsmanager': () => import('./secrets-manager/index.ts'),
  'aws-sns': () => import('./sns/index.ts'),
  'aws-sqs': () => import('./sqs/index.ts'),
  'aws-ssm': () => import('./ssm/index.ts'),
};

async function loadServices(keys: Iterable<string>): Promise<Map<string, Provider>> {
  const modules = await Promise.all([...keys].flatMap((key) => own(SERVICES, key)?.() ?? []));
  return new Map(modules.flatMap(({ providers }) => providers.map((provider) => [provider.type, provider])));
}

/** The providers of every service that `types` belong to, by type. */
export const loadProviders = (types: Iterable<string>) => loadServices(new Set([...types].map(serviceKey)));

export const loadAllProviders = () => loadServices(Object.keys(SERVICES));

// How each type gets to CloudFormation, and by what CloudFormation finds a resource.
import { GetTemplateSummaryCommand } from '@aws-sdk/client-cloudformation';
import type { Aws } from '../../aws/aws.ts';
import { cloudFormation } from '../../aws/services/cloudformation.ts';
import { allFinished } from '../../core/collections.ts';
import type { ExportRoute } from '../../core/export-plan.ts';
import { own } from '../../core/json.ts';
import type { ResourceRecord } from '../../core/stack-state.ts';
import { describeRegistryType } from '../../providers/cloud-control/registered-type.ts';
import type { ResourceSchema } from '../../schema/resource-schema.ts';

/** CloudFormation imports none of these. Each one's create is a put, which succeeds over what is there. */
const PUT_AGAIN = new Set([
  'AWS::AppSync::GraphQLSchema',
  'AWS::ElasticLoadBalancingV2::ListenerCertificate',
  'AWS::IAM::Policy',
  'AWS::IAM::UserToGroupAddition',
  'AWS::SNS::TopicPolicy',
  'AWS::SQS::QueuePolicy',
]);

/** Where one of these cannot be imported, CloudFormation's create is refused while it exists. None holds data. */
export const REMADE = new Set([
  'AWS::EC2::ClientVpnAuthorizationRule',
  'AWS::EC2::ClientVpnRoute',
  'AWS::EC2::NetworkAclEntry',
  'AWS::Route53::RecordSet',
  'AWS::Route53::RecordSetGroup',
  'AWS::S3::BucketPolicy',
]);

export interface TypeRoute {
  readonly route: ExportRoute;
  /** For an import: each set of properties by which CloudFormation can find a resource. */
  readonly identifiers: readonly (readonly string[])[];
}

/** A summary also names the identifiers of types that have no handler to read them, which an import refuses. */
async function isReadable(aws: Aws, { type, provisionable }: ResourceSchema): Promise<boolean> {
  return provisionable || (await describeRegistryType(aws, type))?.provisionable === true;
}

async function identifiersOf(aws: Aws, types: readonly string[]): Promise<Map<string | undefined, string[][]>> {
  if (types.length === 0) return new Map();
  // One bare resource of each type keeps the template small enough to need no upload.
  const Resources = Object.fromEntries(types.map((Type, i) => [`Type${i}`, { Type }]));
  const summary = new GetTemplateSummaryCommand({ TemplateBody: JSON.stringify({ Resources }) });
  const { ResourceIdentifierSummaries = [] } = await aws.send(cloudFormation, summary);
  return new Map(
    ResourceIdentifierSummaries.map(({ ResourceType, ResourceIdentifiers = [] }) => [
      ResourceType,
      ResourceIdentifiers.map((names) => names.split(',')),
    ]),
  );
}

/** A type that has no way to CloudFormation is left out. */
export async function routesOf(aws: Aws, schemas: readonly ResourceSchema[]): Promise<Map<string, TypeRoute>> {
  const routes = new Map<string, TypeRoute>();
  for (const { type, open } of schemas) {
    if (open) routes.set(type, { route: 'rerun', identifiers: [] });
    if (PUT_AGAIN.has(type)) routes.set(type, { route: 'put', identifiers: [] });
  }
  const candidates = schemas.filter(({ type }) => !routes.has(type));
  const readable = await allFinished(candidates.map((schema) => isReadable(aws, schema)));
  const types = candidates.filter((_, i) => readable[i]).map(({ type }) => type);
  const found = await identifiersOf(aws, types);
  for (const { type } of candidates) {
    const identifiers = found.get(type) ?? [];
    if (identifiers.length > 0) routes.set(type, { route: 'import', identifiers });
    else if (REMADE.has(type)) routes.set(type, { route: 'remake', identifiers });
  }
  return routes;
}

/** Undefined if the record does not tell every part of any identifier. */
export function importIdentifier(
  { id, attributes, properties }: ResourceRecord,
  { identifier: primary }: ResourceSchema,
  { identifiers }: TypeRoute,
): Record<string, string> | undefined {
  const parts = primary.length === 1 ? [id] : id.split('|');
  function partOf(name: string): [string, string][] {
    const fromId = parts.length === primary.length ? parts[primary.indexOf(name)] : undefined;
    const value = fromId ?? own(attributes, name) ?? own(properties, name);
    return typeof value === 'string' || typeof value === 'number' ? [[name, String(value)]] : [];
  }
  const offersPrimary = primary.length > 0 && primary.every((name) => identifiers.flat().includes(name));
  const names = (offersPrimary ? [primary] : identifiers).find((set) => set.flatMap(partOf).length === set.length);
  return names && Object.fromEntries(names.flatMap(partOf));
}

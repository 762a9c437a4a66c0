// Plausible values for what AWS assigns, judged by an attribute's name and shape.
import { randomBytes, randomUUID } from 'node:crypto';
import { arnOf, type Environment } from '../../core/environment.ts';
import { type Json, type JsonObject, mapValues, own } from '../../core/json.ts';
import { readOnlyPaths, type ResourceSchema, type Shape } from '../../schema/resource-schema.ts';
import { valueAt, withValue } from './model.ts';

/** Services that go by another name in ARNs. */
const ARN_NAMESPACES: Readonly<Record<string, string>> = {
  AmazonMQ: 'mq',
  ApplicationAutoScaling: 'autoscaling',
  CertificateManager: 'acm',
  Cognito: 'cognito-idp',
  DocDB: 'rds',
  EFS: 'elasticfilesystem',
  ElasticLoadBalancingV2: 'elasticloadbalancing',
  KinesisFirehose: 'firehose',
  MSK: 'kafka',
  MWAA: 'airflow',
  Neptune: 'rds',
  OpenSearchService: 'es',
  ResourceGroups: 'resource-groups',
  StepFunctions: 'states',
};
const GLOBAL_SERVICES = new Set(['CloudFront', 'IAM', 'Organizations', 'Route53']);
const ID_PREFIXES: Readonly<Record<string, string>> = {
  Allocation: 'eipalloc',
  FileSystem: 'fs',
  FlowLog: 'fl',
  Instance: 'i',
  InternetGateway: 'igw',
  NatGateway: 'nat',
  NetworkAcl: 'acl',
  NetworkInterface: 'eni',
  RouteTable: 'rtb',
  TransitGateway: 'tgw',
  VPCEndpoint: 'vpce',
};
/** Services whose API insists on ids of 36 characters. */
const UUID_SERVICES = new Set(['Backup', 'Connect', 'Kendra']);
const DEEPEST = 4;

const hex = (length: number) => randomBytes(length).toString('hex').slice(0, length);

interface Subject {
  readonly schema: ResourceSchema;
  readonly environment: Environment;
  /** The properties that it was given. */
  readonly model: JsonObject;
  readonly service: string;
  readonly noun: string;
  readonly id: string;
  /** Its name, or else its id. */
  readonly label: string;
}

function newId(service: string, noun: string): string {
  if (service === 'EC2' || service === 'EFS') return `${own(ID_PREFIXES, noun) ?? noun.toLowerCase()}-${hex(17)}`;
  if (service === 'CloudFront') return `E${hex(13).toUpperCase()}`;
  return UUID_SERVICES.has(service) ? randomUUID() : hex(service === 'AppConfig' ? 7 : 12);
}

function filledIn(template: string, { environment, model, id, label }: Subject): string {
  const known = { Partition: environment.partition, Region: environment.region, Account: environment.account };
  return template.replace(/\$\{(\w+)\}/g, (_, name: string) => {
    const given = own(known, name) ?? own(model, name);
    return typeof given === 'string' ? given : /Id(entifier)?$/i.test(name) ? id : label;
  });
}

function textFor(dotted: string, subject: Subject): string {
  const { schema, environment, service, noun, id, label } = subject;
  const name = dotted.split('.').at(-1) ?? '';
  const namespace = own(ARN_NAMESPACES, service) ?? service.toLowerCase();
  const host = `${label.toLowerCase().replace(/[^a-z\d]+/g, '-')}.${environment.region}.${namespace}.${environment.urlSuffix}`;
  const [, stem = '', kind = ''] = /^(.*?)(arn|id|identifier|name)?s?$/i.exec(name) ?? [];
  const isOwn = (name === dotted || stem !== '') && noun.toLowerCase().endsWith(stem.toLowerCase());
  if (kind.toLowerCase() === 'arn') {
    if (isOwn && schema.arnTemplate) return filledIn(schema.arnTemplate, subject);
    const place = GLOBAL_SERVICES.has(service) ? { ...environment, region: '' } : environment;
    return arnOf(place, namespace, `${(isOwn ? noun : stem).toLowerCase() || 'resource'}/${label}`);
  }
  if (/(Account|Owner)(Id)?$/.test(name)) return environment.account;
  if (/HostedZone(Name)?Id$/i.test(name)) return `Z${hex(13).toUpperCase()}`;
  if (name.endsWith('CanonicalUserId')) return hex(96);
  if (name.endsWith('Port')) return '443';
  if (/Ip(v4)?(Address)?$/i.test(name)) return `198.51.100.${randomBytes(1).readUInt8()}`;
  if (/Ur[li]$/i.test(name)) return `https://${host}`;
  if (kind.toLowerCase() === 'name' && isOwn) return label;
  if (/(Endpoint(V2)?|Address|Dns(Name)?|DomainName|Host(name)?)s?$/i.test(name)) return host;
  if (name.endsWith('DnsEntries')) return `Z${hex(13).toUpperCase()}:${host}`;
  if (/(Time|Date|At|Timestamp)$/.test(name)) return new Date().toISOString();
  if (/(Status|State)$/.test(name)) return 'ACTIVE';
  if (/(Version|Revision|Number)$/.test(name)) return '1';
  if (name.endsWith('Region')) return environment.region;
  if (/AvailabilityZones?$/.test(name)) return `${environment.region}a`;
  return isOwn ? id : newId(service, stem || noun);
}

function valueFor(dotted: string, shape: Shape, subject: Subject): Json {
  if (shape === 'boolean') return false;
  if (shape === 'integer' || shape === 'number') return dotted.endsWith('Port') ? 443 : 1;
  if (typeof shape === 'string') return textFor(dotted, subject);
  if ('anyOf' in shape) return valueFor(dotted, shape.anyOf[0] ?? 'string', subject);
  if ('list' in shape) return [valueFor(dotted, shape.list, subject)];
  if ('map' in shape || dotted.split('.').length > DEEPEST) return {};
  const members = own(subject.schema.definitions, shape.ref)?.members ?? {};
  return mapValues(members, (member, name) => valueFor(`${dotted}.${name}`, member, subject));
}

/** The model, with a value for each attribute and each part of the identifier and of `Ref` that it lacks. */
export function withAttributes(schema: ResourceSchema, environment: Environment, given: JsonObject): JsonObject {
  const [, service = '', noun = ''] = schema.type.split('::');
  const id = newId(service, noun);
  const names = [schema.name?.property, ...schema.identifier.filter((part) => part.endsWith('Name')).toReversed()];
  // Glue keeps a name inside another property.
  const name = [...names, `${noun}Name`, 'Name', `${noun}Input.Name`]
    .map((path) => path && valueAt(given, path))
    .find(Boolean);
  const subject = { schema, environment, model: given, service, noun, id, label: typeof name === 'string' ? name : id };
  const assigned = readOnlyPaths(schema).flatMap((path) => (path.includes('*') ? [] : path.join('.')));
  // The deepest come last, so that they fill in an object and do not stand in its way.
  const wanted = [
    ...assigned,
    ...schema.identifier,
    ...(schema.refIdentifier ?? []),
    ...(schema.name ? [schema.name.property] : []),
  ].sort();
  return wanted.reduce((model, dotted) => {
    if (valueAt(model, dotted) !== undefined) return model;
    const isParent = wanted.some((other) => other.startsWith(`${dotted}.`));
    const shape = own(schema.attributes, dotted) ?? own(schema.properties.members, dotted) ?? 'string';
    const value = dotted === schema.name?.property ? subject.label : isParent ? {} : valueFor(dotted, shape, subject);
    return withValue(model, dotted.split('.'), value);
  }, given);
}

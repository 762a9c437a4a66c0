import type { RecordSet, RecordSetGroup, RecordSetGroupAttribute } from '../../schema/generated/aws-route53.ts';
import { defineProvider } from '../define.ts';
import { eachText } from '../parts/readings.ts';
import { pick } from '../parts/shapes.ts';
import { RecordHolder } from './record-holder.ts';
import { recordFromApi } from './record-shapes.ts';
import { canonicalName } from './zones.ts';

const ZONE = ['HostedZoneId', 'HostedZoneName'] as const;
const SETTINGS = [
  'Type',
  'SetIdentifier',
  'TTL',
  'ResourceRecords',
  'AliasTarget',
  'Weight',
  'Region',
  'Failover',
  'GeoLocation',
  'MultiValueAnswer',
  'HealthCheckId',
  'CidrRoutingConfig',
  'AZAffinity',
] as const;

const single = new RecordHolder<RecordSet>(
  (properties) => [properties as RecordSet],
  (id, { Name }) => ({ id, ref: Name.replace(/\.$/, ''), attributes: {} }),
);

export const recordSet = defineProvider<RecordSet, never>({
  ...single.provider,
  type: 'AWS::Route53::RecordSet',
  identity: { by: 'place', within: ZONE },
  ref: 'accepted',
  attributes: {},
  reading: { spelling: { Name: eachText(canonicalName), 'AliasTarget.DNSName': eachText(canonicalName) } },
  createdWith: [...ZONE, 'Name', ...SETTINGS],
  options: ['Comment'],
  facets: [{ properties: SETTINGS, apply: (change) => single.reconcile(change) }],

  async read(resource) {
    const [live] = await single.live(resource);
    const properties = live && { ...recordFromApi(live), ...pick(resource.properties, ZONE) };
    return properties && { ...pick(resource, ['id', 'ref', 'attributes']), properties };
  },
});

const group = new RecordHolder<RecordSetGroup>(
  ({ RecordSets = [] }) => RecordSets,
  (id) => ({ id, ref: id, attributes: { Id: id } }),
);

export const recordSetGroup = defineProvider<RecordSetGroup, RecordSetGroupAttribute>({
  ...group.provider,
  type: 'AWS::Route53::RecordSetGroup',
  identity: { by: 'place', within: [...ZONE, 'RecordSets'] },
  ref: 'accepted',
  attributes: { Id: { from: 'accepted' } },
  reading: {
    spelling: { 'RecordSets.Name': eachText(canonicalName), 'RecordSets.AliasTarget.DNSName': eachText(canonicalName) },
  },
  createdWith: [...ZONE, 'RecordSets'],
  options: ['Comment'],
  facets: [{ properties: ['RecordSets'], apply: (change) => group.reconcile(change) }],

  async read(resource) {
    const RecordSets = (await group.live(resource)).map(recordFromApi);
    if (RecordSets.length === 0 && resource.properties.RecordSets?.length) return undefined;
    const properties = { ...pick(resource.properties, ZONE), RecordSets };
    return { ...pick(resource, ['id', 'ref', 'attributes']), properties };
  },
});

// One record, between a template's shape and the API's.
import type { ResourceRecordSet } from '@aws-sdk/client-route-53';
import { CrowflyError } from '../../core/errors.ts';
import { sameJson } from '../../core/json.ts';
import type { RecordSet, RecordSetGroup_RecordSet } from '../../schema/generated/aws-route53.ts';
import { loosely, textIfGiven, unlessEmpty } from '../parts/shapes.ts';
import { describeRecord } from './records.ts';
import { bareZoneId, canonicalName } from './zones.ts';

export type TemplateRecord = RecordSet & RecordSetGroup_RecordSet;

function secondsOf(record: TemplateRecord): number | undefined {
  if (record.TTL === undefined) return undefined;
  if (/^\d+$/.test(record.TTL)) return Number(record.TTL);
  throw new CrowflyError({
    code: 'invalid-property',
    summary: `the TTL of ${describeRecord(record)} is "${record.TTL}"`,
    next: 'give a whole number of seconds.',
  });
}

export function recordToApi(record: TemplateRecord): ResourceRecordSet {
  const { HostedZoneId: _id, HostedZoneName: _name, Comment: _comment, AliasTarget, ...rest } = record;
  return loosely<ResourceRecordSet>({
    ...rest,
    TTL: secondsOf(record),
    ResourceRecords: unlessEmpty(record.ResourceRecords)?.map((Value) => ({ Value })),
    AliasTarget: AliasTarget && {
      EvaluateTargetHealth: false,
      ...AliasTarget,
      HostedZoneId: bareZoneId(AliasTarget.HostedZoneId),
    },
  });
}

export function recordFromApi({ TrafficPolicyInstanceId: _, ...live }: ResourceRecordSet): TemplateRecord {
  const ResourceRecords = unlessEmpty(live.ResourceRecords)?.flatMap(({ Value }) => Value ?? []);
  return { ...live, Name: canonicalName(live.Name), TTL: textIfGiven(live.TTL), ResourceRecords } as TemplateRecord;
}

function comparable(record: ResourceRecordSet) {
  const { AliasTarget, ResourceRecords, ...rest } = recordFromApi(record);
  const alias = AliasTarget && { ...AliasTarget, DNSName: canonicalName(AliasTarget.DNSName) };
  return { ...rest, alias, values: ResourceRecords?.toSorted() };
}

export const sameRecord = (a: ResourceRecordSet, b: ResourceRecordSet) => sameJson(comparable(a), comparable(b));

// The records that prove control of a domain to ACM. All of an account's certificates for a domain share one, and need
// it to renew, so it outlives the certificate that it was written for, and goes only with its zone.
import type { ResourceRecordSet } from '@aws-sdk/client-route-53';
import { tolerating } from '../../aws/aws-error.ts';
import type { Aws } from '../../aws/aws.ts';
import { route53 } from '../../aws/services/route-53.ts';
import { CrowflyError } from '../../core/errors.ts';
import { changeRecords, listRecords } from './records.ts';
import { bareZoneId, canonicalName } from './zones.ts';

/** A record has no tags, and its zone may be in another stack, so an unusual TTL marks those that crowfly wrote. */
const MARKING_TTL = 317;

const targetOf = (record: ResourceRecordSet | undefined) => canonicalName(record?.ResourceRecords?.[0]?.Value);

export const isOwnValidationRecord = (record: ResourceRecordSet) =>
  record.Type === 'CNAME' && record.TTL === MARKING_TTL && targetOf(record).endsWith('.acm-validations.aws.');

/** A record that is already there stays as it is, and so stays its writer's. */
export async function writeValidationRecord(aws: Aws, zoneId: string, Name: string, Value: string): Promise<void> {
  const zone = bareZoneId(zoneId);
  const record: ResourceRecordSet = { Name, Type: 'CNAME', TTL: MARKING_TTL, ResourceRecords: [{ Value }] };
  const command = changeRecords(zone, [{ Action: 'CREATE', ResourceRecordSet: record }]);
  if (await tolerating(aws.send(route53, command), 'InvalidChangeBatch', /already exists/)) return;
  const [live] = await listRecords(aws, zone, record);
  if (targetOf(live) === canonicalName(Value)) return;
  throw new CrowflyError({
    code: 'name-taken',
    summary: `the validation record ${Name} already exists in the hosted zone ${zone}, with another value`,
    detail: `ACM expects ${Value}`,
    next: 'correct or delete that record, then deploy again.',
  });
}

// Sees a requested certificate through to being issued.
import { type CertificateDetail, DescribeCertificateCommand, type DomainValidation } from '@aws-sdk/client-acm';
import { present } from '../../aws/present.ts';
import { acm } from '../../aws/services/acm.ts';
import { MINUTE, SECOND } from '../../core/clock.ts';
import { unique } from '../../core/collections.ts';
import { CrowflyError } from '../../core/errors.ts';
import type { Certificate } from '../../schema/generated/aws-certificatemanager.ts';
import type { Existing } from '../provider.ts';
import { writeValidationRecord } from '../route-53/validation-records.ts';
import { canonicalName } from '../route-53/zones.ts';

export const ISSUED_IN = MINUTE;

export const hasFailed = ({ Status }: CertificateDetail) => Status !== 'PENDING_VALIDATION' && Status !== 'ISSUED';

async function describe({ aws, id }: Existing<Certificate>): Promise<CertificateDetail> {
  const answer = await aws.send(acm, new DescribeCertificateCommand({ CertificateArn: id }));
  const live = present(answer.Certificate, 'the certificate');
  if (!hasFailed(live)) return live;
  throw new CrowflyError({
    code: 'failed-to-settle',
    summary: `ACM did not issue the certificate: ${live.Status}${live.FailureReason ? ` (${live.FailureReason})` : ''}`,
    next: 'fix the cause and deploy again, which requests a new one.',
  });
}

/** A domain and its wildcard share one record. */
const baseDomain = (name: string | undefined) => canonicalName(name).replace(/^\*\./, '');

const zoneFor = ({ DomainValidationOptions = [] }: Certificate, domain: string | undefined) =>
  DomainValidationOptions.find((option) => option.HostedZoneId && baseDomain(option.DomainName) === baseDomain(domain))
    ?.HostedZoneId;

const validatesByDns = ({ ValidationMethod, CertificateAuthorityArn }: Certificate) =>
  ValidationMethod === 'DNS' && !CertificateAuthorityArn;

/** ACM shows each domain's record some seconds after the request. */
function withRecords(resource: Existing<Certificate>): Promise<CertificateDetail> {
  return resource.aws.until({ waitingFor: 'ACM to name the validation records', expected: 4 * SECOND }, async () => {
    const live = await describe(resource);
    const domains = live.DomainValidationOptions ?? [];
    const named = domains.length > 0 && domains.every(({ ResourceRecord }) => ResourceRecord);
    return (named || live.Status === 'ISSUED' || !validatesByDns(resource.properties)) && live;
  });
}

export async function writeValidationRecords(resource: Existing<Certificate>): Promise<void> {
  const { aws, properties } = resource;
  if (!validatesByDns(properties)) return;
  const written = new Set<string>();
  for (const { DomainName, ResourceRecord } of (await withRecords(resource)).DomainValidationOptions ?? []) {
    const { Name, Value } = ResourceRecord ?? {};
    const zone = zoneFor(properties, DomainName);
    if (!zone || !Name || !Value || written.has(Name)) continue;
    written.add(Name);
    await writeValidationRecord(aws, zone, Name, Value);
  }
}

/** Completes "waiting for ...", with what only the user can do. */
function awaited(properties: Certificate, pending: readonly DomainValidation[]): string {
  if (properties.CertificateAuthorityArn || pending.length === 0) return 'ACM to issue the certificate';
  const domains = unique(pending.map(({ DomainName }) => DomainName)).join(', ');
  if (!validatesByDns(properties)) return `someone to approve ACM's e-mail about ${domains}`;
  const records = unique(
    pending
      .filter(({ DomainName }) => !zoneFor(properties, DomainName))
      .map(({ ResourceRecord: record }) => `${record?.Name} ${record?.Type} ${record?.Value}`),
  );
  if (records.length === 0) return `ACM to validate ${domains} (the hosted zone must be public, and delegated to)`;
  return `you to add the DNS ${records.length > 1 ? 'records' : 'record'} ${records.join(' and ')}`;
}

export async function untilIssued(resource: Existing<Certificate>): Promise<void> {
  const { Status, DomainValidationOptions = [] } = await withRecords(resource);
  if (Status === 'ISSUED') return;
  const pending = DomainValidationOptions.filter(({ ValidationStatus }) => ValidationStatus !== 'SUCCESS');
  await resource.aws.until(
    { waitingFor: awaited(resource.properties, pending), expected: ISSUED_IN },
    async () => (await describe(resource)).Status === 'ISSUED',
  );
}

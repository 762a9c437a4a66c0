import type * as Api from '@aws-sdk/client-acm';
import type { ListHostedZonesByNameResponse, ListResourceRecordSetsResponse } from '@aws-sdk/client-route-53';
import { MINUTE, SECOND } from '../../../core/clock.ts';
import { hasPassed, type Timing } from '../../realism/timing.ts';
import { type GapCall, unlessRefused } from '../gap.ts';
import { storedName } from '../route53/batch.ts';
import { bareId } from '../route53/zones.ts';

const NAMES_RECORDS_IN = 5 * SECOND;
const ISSUES_IN = MINUTE;

async function isPublished(ask: GapCall['sandbox'], record: Api.ResourceRecord | undefined): Promise<boolean> {
  const name = storedName(record?.Name);
  const { HostedZones = [] } = await ask<ListHostedZonesByNameResponse>('ListHostedZonesByName', {}, 'route53');
  for (const { Id } of HostedZones.filter(({ Name, Config }) => !Config?.PrivateZone && name.endsWith(`.${Name}`))) {
    const request = { HostedZoneId: bareId(Id), StartRecordName: name, StartRecordType: 'CNAME', MaxItems: '1' };
    const listing = ask<ListResourceRecordSetsResponse>('ListResourceRecordSets', request, 'route53');
    const [found] = (await unlessRefused(listing, 'NoSuchHostedZone'))?.ResourceRecordSets ?? [];
    const target = storedName(found?.ResourceRecords?.[0]?.Value);
    if (found?.Name === name && found.Type === 'CNAME' && target === storedName(record?.Value)) return true;
  }
  return false;
}

/** A certificate on its way from being requested to being issued. */
export class Requested {
  readonly options: Api.CertificateOptions;
  readonly #recordsNamedAt: number;
  #issuedAt: number | undefined;

  constructor(
    private readonly request: Api.RequestCertificateRequest,
    private readonly timing: Timing,
  ) {
    this.options = { CertificateTransparencyLoggingPreference: 'ENABLED', Export: 'DISABLED', ...request.Options };
    this.#recordsNamedAt = timing.after(NAMES_RECORDS_IN);
  }

  /** What to show in place of moto's description. */
  async progress(live: Api.CertificateDetail, ask: GapCall['sandbox']): Promise<Api.CertificateDetail> {
    const { ValidationMethod = 'EMAIL', KeyAlgorithm = 'RSA_2048', DomainValidationOptions = [] } = this.request;
    const domains: Api.DomainValidation[] = [];
    for (const { DomainName, ResourceRecord } of live.DomainValidationOptions ?? []) {
      const byDns = ValidationMethod === 'DNS';
      const valid = this.#issuedAt !== undefined || !byDns || (await isPublished(ask, ResourceRecord));
      const option = DomainValidationOptions.find((given) => given.DomainName === DomainName);
      domains.push({
        DomainName,
        ValidationMethod,
        ValidationDomain: option?.ValidationDomain ?? DomainName,
        ValidationStatus: valid ? 'SUCCESS' : 'PENDING_VALIDATION',
        ResourceRecord: byDns && hasPassed(this.#recordsNamedAt) ? ResourceRecord : undefined,
      });
    }
    if (domains.every(({ ValidationStatus }) => ValidationStatus === 'SUCCESS')) {
      this.#issuedAt ??= this.timing.after(ISSUES_IN);
    }
    const issuedAt = this.#issuedAt !== undefined && hasPassed(this.#issuedAt) ? new Date(this.#issuedAt) : undefined;
    return {
      Status: issuedAt ? 'ISSUED' : 'PENDING_VALIDATION',
      IssuedAt: issuedAt,
      KeyAlgorithm,
      Options: this.options,
      DomainValidationOptions: live.DomainValidationOptions && domains,
    };
  }
}

// What a RecordSet and a RecordSetGroup share: both hold records in one zone, and change them in one batch.
import { type Change as RecordChange, GetChangeCommand, type ResourceRecordSet } from '@aws-sdk/client-route-53';
import { tolerating } from '../../aws/aws-error.ts';
import type { Aws } from '../../aws/aws.ts';
import { route53 } from '../../aws/services/route-53.ts';
import { SECOND } from '../../core/clock.ts';
import { unique } from '../../core/collections.ts';
import { CrowflyError } from '../../core/errors.ts';
import { compareLists } from '../parts/facets.ts';
import type { Change, Context, Creation, Existing, Physical, Progress } from '../provider.ts';
import { recordToApi, sameRecord, type TemplateRecord } from './record-shapes.ts';
import {
  changeRecords,
  deletions,
  describeRecord,
  listRecords,
  liveRecords,
  recordId,
  zoneOfRecord,
} from './records.ts';
import { allZoneIds, bareZoneId, canonicalName, zonesNamed } from './zones.ts';

const SPREADS_IN = 30 * SECOND;
/** Kept among the attributes for `settle`, since Route 53 cannot list a zone's pending changes. */
const LAST_CHANGE = 'crowfly:change';

interface InZone {
  HostedZoneId?: string;
  HostedZoneName?: string;
  Comment?: string;
}

/** The zone's id, or its name, which ends with a dot. */
const zonesIn = ({ HostedZoneId, HostedZoneName }: InZone) => [
  ...(HostedZoneId ? [bareZoneId(HostedZoneId)] : []),
  ...(HostedZoneName ? [canonicalName(HostedZoneName)] : []),
];

function zoneProblem(summary: string): CrowflyError {
  return new CrowflyError({ code: 'invalid-property', summary, next: 'name the zone by HostedZoneId alone.' });
}

/** Undefined if no zone has the name. */
async function resolveZone(aws: Aws, given: readonly string[]): Promise<string | undefined> {
  const [zone, ...others] = given;
  if (zone === undefined) throw zoneProblem('it has neither HostedZoneId nor HostedZoneName');
  if (others.length > 0) throw zoneProblem(`it names more than one hosted zone: ${given.join(', ')}`);
  if (!zone.endsWith('.')) return zone;
  const ids = (await zonesNamed(aws, zone)).map(({ Id }) => bareZoneId(Id));
  if (ids.length > 1) throw zoneProblem(`several hosted zones are named ${zone}: ${ids.join(', ')}`);
  return ids[0];
}

async function submit(aws: Aws, zone: string, changes: RecordChange[], comment?: string): Promise<Progress> {
  if (changes.length === 0) return {};
  const { ChangeInfo } = await aws.send(route53, changeRecords(zone, changes, comment));
  return ChangeInfo?.Status === 'INSYNC' ? { ready: true } : { attributes: { [LAST_CHANGE]: ChangeInfo?.Id } };
}

async function settle({ aws, attributes: { [LAST_CHANGE]: Id } }: Existing<InZone>): Promise<void> {
  if (typeof Id !== 'string') return;
  await aws.until({ waitingFor: "the records to reach Route 53's name servers", expected: SPREADS_IN }, async () => {
    const change = await aws.sendIfExists(route53, new GetChangeCommand({ Id }));
    return change?.ChangeInfo?.Status !== 'PENDING';
  });
}

async function list({ aws }: Context): Promise<string[]> {
  const ids: string[] = [];
  for (const zone of await allZoneIds(aws)) {
    ids.push(...(await listRecords(aws, zone)).map((record) => recordId(zone, record)));
  }
  return ids;
}

/** A record that is new to its holder may be there already, from an interrupted run. If it differs, it is not ours. */
function creationOf(wanted: ResourceRecordSet, live: ResourceRecordSet | undefined): RecordChange[] {
  if (!live) return [{ Action: 'CREATE', ResourceRecordSet: wanted }];
  if (sameRecord(live, wanted)) return [];
  throw new CrowflyError({
    code: 'name-taken',
    summary: `the record ${describeRecord(wanted)} already exists`,
    detail: 'This resource did not create it, and has left it as it was.',
    next: 'remove one of the two.',
  });
}

/** The id is that of the first record at creation. It locates the zone; the properties locate the records. */
export class RecordHolder<Properties extends InZone> {
  constructor(
    private readonly recordsOf: (properties: Partial<Properties>) => TemplateRecord[],
    private readonly identify: (id: string, properties: Properties) => Physical,
  ) {}

  readonly provider = {
    readyAfter: SPREADS_IN,
    claims: (properties: Properties) => this.recordsOf(properties).map((record) => this.#claim(properties, record)),
    create: (creation: Creation<Properties>) => this.#create(creation),
    find: (creation: Creation<Properties>) => this.#find(creation),
    delete: (resource: Existing<Properties>) => this.#delete(resource),
    settle,
    list,
  };

  /** In the template's order. */
  async live({ aws, id, properties }: Existing<Properties>): Promise<ResourceRecordSet[]> {
    const [zone, records] = [zoneOfRecord(id), this.recordsOf(properties)];
    const live = await liveRecords(aws, zone, records);
    return records.flatMap((record) => live.get(recordId(zone, record)) ?? []);
  }

  /** Deletes and creates in one batch, so that a name which changes its type is never without an answer. */
  async reconcile(change: Change<Properties>): Promise<Progress> {
    const { aws, properties, previous } = change;
    const zone = zoneOfRecord(change.id);
    await this.#refuseOtherZone(change);
    const idOf = (record: TemplateRecord) => recordId(zone, record);
    const before = this.recordsOf(previous);
    const had = new Set(before.map(idOf));
    const { put, removed } = compareLists(before, this.recordsOf(properties), idOf);
    const leaving = removed.filter((record) => !change.heldByAnother(this.#claim(properties, record)));
    const live = await liveRecords(aws, zone, [...leaving, ...put.filter((record) => !had.has(idOf(record)))]);
    const puts = put.flatMap((record): RecordChange[] =>
      had.has(idOf(record))
        ? [{ Action: 'UPSERT', ResourceRecordSet: recordToApi(record) }]
        : creationOf(recordToApi(record), live.get(idOf(record))),
    );
    const changes = [...deletions(leaving.flatMap((record) => live.get(idOf(record)) ?? [])), ...puts];
    return submit(aws, zone, changes, properties.Comment);
  }

  #zones(properties: Partial<Properties>): string[] {
    return unique([properties, ...this.recordsOf(properties)].flatMap(zonesIn));
  }

  #claim(properties: Properties, record: TemplateRecord): string {
    return recordId(this.#zones(properties).join(), record);
  }

  #physical(zone: string, properties: Properties): Physical {
    const [first = { Name: '', Type: '' }] = this.recordsOf(properties);
    return this.identify(recordId(zone, first), properties);
  }

  /** A group's records can name their zone too, and a change there replaces nothing. */
  async #refuseOtherZone({ aws, id, properties, previous }: Change<Properties>): Promise<void> {
    const zones = this.#zones(properties);
    if (zones.every((zone) => this.#zones(previous).includes(zone))) return;
    if ((await resolveZone(aws, zones)) === zoneOfRecord(id)) return;
    throw zoneProblem(`its records cannot move from the hosted zone ${zoneOfRecord(id)} to ${zones.join()}`);
  }

  async #create({ aws, properties }: Creation<Properties>): Promise<Physical & Progress> {
    const zones = this.#zones(properties);
    const zone = await resolveZone(aws, zones);
    if (!zone) throw zoneProblem(`no hosted zone is named ${zones.join()}`);
    const changes = this.recordsOf(properties).flatMap((record) => creationOf(recordToApi(record), undefined));
    const { ready, attributes } = await submit(aws, zone, changes, properties.Comment);
    const made = this.#physical(zone, properties);
    return { ...made, attributes: { ...made.attributes, ...attributes }, ready };
  }

  async #find({ aws, properties }: Creation<Properties>): Promise<Physical | undefined> {
    const zone = await resolveZone(aws, this.#zones(properties));
    if (!zone || (await liveRecords(aws, zone, this.recordsOf(properties))).size === 0) return undefined;
    return this.#physical(zone, properties);
  }

  /** A delete must repeat the record exactly as Route 53 has it. */
  async #delete({ aws, id, properties, heldByAnother }: Existing<Properties>): Promise<void> {
    const zone = zoneOfRecord(id);
    const ours = this.recordsOf(properties).filter((record) => !heldByAnother(this.#claim(properties, record)));
    await aws.until({ waitingFor: 'the records to stop changing', expected: SECOND }, async () => {
      const changes = deletions((await liveRecords(aws, zone, ours)).values());
      if (changes.length === 0) return true;
      const sent = aws.sendIfExists(route53, changeRecords(zone, changes)).then(() => true);
      return tolerating(sent, 'InvalidChangeBatch', /was not found|do not match the current values/);
    });
  }
}

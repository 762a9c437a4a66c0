import { type HostedZone, ListHostedZonesByNameCommand, ListHostedZonesCommand } from '@aws-sdk/client-route-53';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { route53 } from '../../aws/services/route-53.ts';

/** One spelling for a DNS name: Route 53 gives it back in lower case, with a final dot and with `*` as `\052`. */
export const canonicalName = (name = '') =>
  name
    .replace(/\\([0-7]{3})/g, (_, octal: string) => String.fromCharCode(Number.parseInt(octal, 8)))
    .toLowerCase()
    .replace(/\.?$/, '.');

export const bareZoneId = (id: string | undefined) => present(id, "the hosted zone's id").replace('/hostedzone/', '');

export const allZoneIds = (aws: Aws) =>
  aws.all(
    route53,
    (Marker) => new ListHostedZonesCommand({ Marker }),
    (page) => [page.HostedZones?.map(({ Id }) => bareZoneId(Id)), page.NextMarker],
  );

/** Names are not unique. */
export function zonesNamed(aws: Aws, name: string): Promise<HostedZone[]> {
  const isWanted = (other: string | undefined) => canonicalName(other) === canonicalName(name);
  return aws.all(
    route53,
    (HostedZoneId) => new ListHostedZonesByNameCommand({ DNSName: name.toLowerCase(), HostedZoneId }),
    (page) => [
      page.HostedZones?.filter(({ Name }) => isWanted(Name)),
      isWanted(page.NextDNSName) ? page.NextHostedZoneId : undefined,
    ],
  );
}

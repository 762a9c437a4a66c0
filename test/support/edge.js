import { Route53 } from '@aws-sdk/client-route-53';
import { ifExists, uniqueName } from './aws.js';

/** A public hosted zone: its id, and its name without the final dot. */
export async function makeZone(sandbox, name = `${uniqueName('zone')}.example`) {
  const { HostedZone } = await sandbox
    .client(Route53)
    .createHostedZone({ Name: name, CallerReference: uniqueName('zone') });
  return { zone: HostedZone.Id.replace('/hostedzone/', ''), name };
}

/** A zone's records, apart from those that it was made with. */
export async function recordsIn(sandbox, HostedZoneId) {
  const page = await ifExists(sandbox.client(Route53).listResourceRecordSets({ HostedZoneId }));
  return page?.ResourceRecordSets.filter(({ Type }) => Type !== 'NS' && Type !== 'SOA');
}

export const changeRecord = (sandbox, HostedZoneId, Action, { Value, ...record }) =>
  sandbox.client(Route53).changeResourceRecordSets({
    HostedZoneId,
    ChangeBatch: { Changes: [{ Action, ResourceRecordSet: { TTL: 300, ResourceRecords: [{ Value }], ...record } }] },
  });

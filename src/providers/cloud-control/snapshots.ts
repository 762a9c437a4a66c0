// Cloud Control's delete cannot be asked for a final snapshot, so the service's own API takes one first.
import { CreateSnapshotCommand, DescribeSnapshotsCommand } from '@aws-sdk/client-ec2';
import { CreateDBClusterSnapshotCommand, DescribeDBClusterSnapshotsCommand } from '@aws-sdk/client-rds';
import {
  CreateClusterSnapshotCommand,
  DescribeClustersCommand,
  DescribeClusterSnapshotsCommand,
} from '@aws-sdk/client-redshift';
import { tolerating } from '../../aws/aws-error.ts';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { ec2 } from '../../aws/services/ec2.ts';
import { rds } from '../../aws/services/rds.ts';
import { redshift } from '../../aws/services/redshift.ts';
import { MINUTE } from '../../core/clock.ts';
import { CrowflyError } from '../../core/errors.ts';
import { type JsonObject, own } from '../../core/json.ts';
import { WITHOUT_SNAPSHOT } from '../parts/data-store.ts';
import type { Removal } from '../provider.ts';

interface Snapshots {
  /** Gives the snapshot's id, or undefined if the resource is gone. */
  start(aws: Aws, id: string, name: string): Promise<string | undefined>;
  /** Undefined while AWS does not show the snapshot yet. */
  status(aws: Aws, snapshot: string): Promise<string | undefined>;
  /** For a resource that stays busy for a time after its snapshot is complete. */
  isIdle?(aws: Aws, id: string): Promise<boolean>;
}

const volumes: Snapshots = {
  async start(aws, VolumeId, name) {
    const request = new CreateSnapshotCommand({ VolumeId, Description: name });
    const made = await tolerating(aws.send(ec2, request), 'InvalidVolume.NotFound');
    return made && present(made.SnapshotId, "the snapshot's id");
  },
  async status(aws, id) {
    const request = new DescribeSnapshotsCommand({ SnapshotIds: [id] });
    return (await tolerating(aws.send(ec2, request), 'InvalidSnapshot.NotFound'))?.Snapshots?.[0]?.State;
  },
};

/** RDS's API serves Neptune and DocumentDB too. */
const clusters: Snapshots = {
  async start(aws, DBClusterIdentifier, name) {
    const request = new CreateDBClusterSnapshotCommand({ DBClusterIdentifier, DBClusterSnapshotIdentifier: name });
    return (await aws.sendIfExists(rds, request)) && name;
  },
  async status(aws, DBClusterSnapshotIdentifier) {
    const found = await aws.sendIfExists(rds, new DescribeDBClusterSnapshotsCommand({ DBClusterSnapshotIdentifier }));
    return found?.DBClusterSnapshots?.[0]?.Status;
  },
};

const warehouses: Snapshots = {
  async start(aws, ClusterIdentifier, name) {
    const request = new CreateClusterSnapshotCommand({ ClusterIdentifier, SnapshotIdentifier: name });
    return (await aws.sendIfExists(redshift, request)) && name;
  },
  async status(aws, SnapshotIdentifier) {
    const found = await aws.sendIfExists(redshift, new DescribeClusterSnapshotsCommand({ SnapshotIdentifier }));
    return found?.Snapshots?.[0]?.Status;
  },
  async isIdle(aws, ClusterIdentifier) {
    const found = await aws.sendIfExists(redshift, new DescribeClustersCommand({ ClusterIdentifier }));
    const { ClusterStatus, ClusterAvailabilityStatus } = found?.Clusters?.[0] ?? {};
    return ClusterStatus !== 'modifying' && ClusterAvailabilityStatus !== 'Modifying';
  },
};

const SNAPSHOTS: Readonly<Record<string, Snapshots>> = {
  'AWS::DocDB::DBCluster': clusters,
  'AWS::EC2::Volume': volumes,
  'AWS::Neptune::DBCluster': clusters,
  'AWS::Redshift::Cluster': warehouses,
};

const noSnapshot = (summary: string) =>
  new CrowflyError({ code: 'no-final-snapshot', summary, detail: 'It was not deleted.', next: WITHOUT_SNAPSHOT });

/** Returns once the snapshot is complete, and throws if it never will be. */
export async function takeFinalSnapshot(type: string, { aws, id, site, finalSnapshot }: Removal<JsonObject>) {
  if (!finalSnapshot) return;
  const snapshots = own(SNAPSHOTS, type);
  if (!snapshots) throw noSnapshot(`crowfly cannot take a snapshot of an ${type}`);
  const snapshot = await snapshots.start(aws, id, finalSnapshot.name);
  if (snapshot === undefined) return site.warn('It no longer exists, so no final snapshot was taken.');
  await aws.until({ waitingFor: 'the final snapshot', expected: 2 * MINUTE }, async () => {
    const status = (await snapshots.status(aws, snapshot)) ?? 'pending';
    if (status === 'available' || status === 'completed') return true;
    if (status === 'creating' || status === 'pending') return false;
    throw noSnapshot(`the final snapshot ${snapshot} has the status ${status}`);
  });
  finalSnapshot.taken(snapshot);
  await aws.until(
    { waitingFor: 'the snapshot to let go of it', expected: MINUTE },
    async () => snapshots.isIdle?.(aws, id) ?? true,
  );
}

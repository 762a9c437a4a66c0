// A secret's copies in other regions.
import {
  RemoveRegionsFromReplicationCommand,
  ReplicateSecretToRegionsCommand,
  type ReplicationStatusType,
} from '@aws-sdk/client-secrets-manager';
import type { Aws } from '../../aws/aws.ts';
import { secretsManager } from '../../aws/services/secrets-manager.ts';
import { SECOND } from '../../core/clock.ts';
import { CrowflyError } from '../../core/errors.ts';
import type { Secret, Secret_ReplicaRegion } from '../../schema/generated/aws-secretsmanager.ts';
import { compareLists, facetsOf } from '../parts/facets.ts';
import type { Existing } from '../provider.ts';
import { describeSecret } from './secrets.ts';

const DEFAULT_KEY = 'alias/aws/secretsmanager';

const liveReplicas = async (aws: Aws, id: string) => (await describeSecret(aws, id))?.ReplicationStatus ?? [];

const regionsOf = (replicas: readonly { Region?: string }[]) => replicas.flatMap(({ Region }) => Region ?? []);

const fulfils = (live: ReplicationStatusType, { Region, KmsKeyId }: Secret_ReplicaRegion) =>
  live.Region === Region && live.Status !== 'Failed' && (live.KmsKeyId || DEFAULT_KEY) === (KmsKeyId || DEFAULT_KEY);

async function removeRegions(aws: Aws, id: string, regions: string[]) {
  if (regions.length === 0) return;
  const removal = new RemoveRegionsFromReplicationCommand({ SecretId: id, RemoveReplicaRegions: regions });
  await aws.sendIfExists(secretsManager, removal);
  await aws.until({ waitingFor: "the secret's replicas to go", expected: 2 * SECOND }, async () =>
    regionsOf(await liveReplicas(aws, id)).every((region) => !regions.includes(region)),
  );
}

export async function removeAllReplicas(aws: Aws, id: string) {
  await removeRegions(aws, id, regionsOf(await liveReplicas(aws, id)));
}

/** A replica with the wrong key is removed and made again. Those that others added are left alone. */
export const replicas = facetsOf<Secret>().together(['ReplicaRegions'], async ({ aws, id, previous, properties }) => {
  const { put, removed } = compareLists(
    previous.ReplicaRegions ?? [],
    properties.ReplicaRegions ?? [],
    ({ Region }) => Region,
  );
  if (put.length + removed.length === 0) return;
  const live = await liveReplicas(aws, id);
  const missing = put.filter((wanted) => !live.some((replica) => fulfils(replica, wanted)));
  const stale = regionsOf([...removed, ...missing]).filter((region) => regionsOf(live).includes(region));
  await removeRegions(aws, id, stale);
  if (missing.length === 0) return;
  await aws.send(secretsManager, new ReplicateSecretToRegionsCommand({ SecretId: id, AddReplicaRegions: missing }));
});

/** Replication reports a failure only as a status. */
export async function awaitReplicas({ aws, id, properties }: Existing<Secret>) {
  const regions = regionsOf(properties.ReplicaRegions ?? []);
  if (regions.length === 0) return;
  await aws.until({ waitingFor: 'the secret to reach its other regions', expected: 5 * SECOND }, async () => {
    const ours = (await liveReplicas(aws, id)).filter(({ Region = '' }) => regions.includes(Region));
    const failed = ours.find(({ Status }) => Status === 'Failed');
    if (!failed) return ours.filter(({ Status }) => Status === 'InSync').length === new Set(regions).size;
    throw new CrowflyError({
      code: 'replication-failed',
      summary: `the secret could not be replicated to ${failed.Region}`,
      detail: failed.StatusMessage,
      next: "check that the name is free in that region, and that the replica's key can be used there.",
    });
  });
}

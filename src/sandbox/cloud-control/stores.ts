// Types that hold data are made in moto too, so that their services can take snapshots of them.
import type { Volume } from '@aws-sdk/client-ec2';
import { ServiceError } from '../gaps/gap.ts';
import { HandlerFailure, type Scope } from './handler.ts';
import type { Behaviour } from './remembering-handler.ts';

async function inMoto<Result>(service: string, { call }: Scope, operation: string, input: object): Promise<Result> {
  try {
    return await call.moto<Result>(operation, input, service);
  } catch (error) {
    if (!(error instanceof ServiceError)) throw error;
    if (error.code.includes('AlreadyExists')) throw new HandlerFailure('AlreadyExists', error.message);
    const isGone = operation.startsWith('Delete') && error.code.includes('NotFound');
    throw new HandlerFailure(isGone ? 'NotFound' : 'InvalidRequest', error.message);
  }
}

export const volume: Behaviour = {
  async create({ AvailabilityZone, Size, SnapshotId }, scope) {
    const { VolumeId } = await inMoto<Volume>('ec2', scope, 'CreateVolume', { AvailabilityZone, Size, SnapshotId });
    return { VolumeId };
  },
  delete: (VolumeId, scope) => inMoto('ec2', scope, 'DeleteVolume', { VolumeId }),
};

export const graphCluster: Behaviour = {
  async create({ DBClusterIdentifier = `graph-${crypto.randomUUID()}` }, scope) {
    await inMoto('rds', scope, 'CreateDBCluster', { DBClusterIdentifier, Engine: 'neptune' });
    return { DBClusterIdentifier };
  },
  delete: (DBClusterIdentifier, scope) =>
    inMoto('rds', scope, 'DeleteDBCluster', { DBClusterIdentifier, SkipFinalSnapshot: true }),
};

export const warehouse: Behaviour = {
  async create({ ClusterIdentifier = `warehouse-${crypto.randomUUID()}`, NodeType, MasterUsername }, scope) {
    const request = { ClusterIdentifier, NodeType, MasterUsername, MasterUserPassword: crypto.randomUUID() };
    await inMoto('redshift', scope, 'CreateCluster', { ...request, ClusterType: 'single-node' });
    return { ClusterIdentifier };
  },
  delete: (ClusterIdentifier, scope) =>
    inMoto('redshift', scope, 'DeleteCluster', { ClusterIdentifier, SkipFinalClusterSnapshot: true }),
};

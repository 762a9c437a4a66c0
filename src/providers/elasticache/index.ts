import { cacheCluster } from './cache-cluster.ts';
import { replicationGroup } from './replication-group.ts';
import { subnetGroup } from './subnet-group.ts';

export const providers = [cacheCluster, replicationGroup, subnetGroup];

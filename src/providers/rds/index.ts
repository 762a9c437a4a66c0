import { dbCluster } from './cluster.ts';
import { dbInstance } from './instance.ts';
import { dbClusterParameterGroup, dbParameterGroup } from './parameter-groups.ts';
import { dbSubnetGroup } from './subnet-group.ts';

export const providers = [dbCluster, dbClusterParameterGroup, dbInstance, dbParameterGroup, dbSubnetGroup];

import { capacityProviderAssociations } from './capacity-provider-associations.ts';
import { cluster } from './cluster.ts';
import { service } from './service.ts';
import { taskDefinition } from './task-definition.ts';

export const providers = [cluster, capacityProviderAssociations, taskDefinition, service];

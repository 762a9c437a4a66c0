import type { HostedGaps } from '../gap.ts';
import { clusterGaps } from './clusters.ts';
import { deploymentGaps } from './deployments/index.ts';
import type { LiveServices } from './live-service.ts';
import { serviceGaps } from './services.ts';
import { taskDefinitionGaps } from './task-definitions.ts';
import { taskGaps } from './tasks/index.ts';
import type { LiveTask } from './tasks/live-task.ts';

export const ecsGaps: HostedGaps = (host) => {
  const services: LiveServices = new Map();
  const standalone: LiveTask[] = [];
  return {
    ...clusterGaps(services, standalone),
    ...taskDefinitionGaps(),
    ...serviceGaps(host, services),
    ...deploymentGaps(services),
    ...taskGaps(host, services, standalone),
  };
};

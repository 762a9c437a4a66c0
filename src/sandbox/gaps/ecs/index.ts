import type { HostedGaps } from '../gap.ts';
import { clusterGaps } from './clusters.ts';
import type { LiveServices } from './live-service.ts';
import { serviceGaps } from './services.ts';
import { taskDefinitionGaps } from './task-definitions.ts';
import { taskGaps } from './tasks.ts';

export const ecsGaps: HostedGaps = (host) => {
  const services: LiveServices = new Map();
  return { ...clusterGaps(services), ...taskDefinitionGaps(), ...serviceGaps(host, services), ...taskGaps(services) };
};

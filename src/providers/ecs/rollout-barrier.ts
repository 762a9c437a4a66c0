import { HOUR, MINUTE } from '../../core/clock.ts';
import { BARRIER_TYPE } from '../../rollouts/contract.ts';
import type { Provider } from '../provider.ts';

/** Takes the place of the barrier's function. Nothing exists in AWS: all of it is the wait. */
export const rolloutBarrier: Provider = {
  type: BARRIER_TYPE,
  identity: { by: 'handler' },
  ref: 'ready',
  attributes: {},
  watches: 'AWS::ECS::Service',
  readyAfter: MINUTE,
  // TimeoutSeconds is the real limit.
  timeout: 48 * HOUR,
  warnAfter: 10 * MINUTE,
  createdWith: ['ServiceToken', 'ServiceTimeout', 'Cluster', 'Service', 'TaskDefinition', 'TimeoutSeconds'],
  reconciled: [],
  create: async ({ site: { logicalId } }) => ({ id: logicalId, ref: logicalId, attributes: {} }),
  reconcile: async () => ({ ready: false }),

  async settle({ aws, properties }) {
    const [{ Barrier, watchFor }, { ecsPort, pauseBetweenLooks }] = await Promise.all([
      import('../../rollouts/barrier.ts'),
      import('./watching.ts'),
    ]);
    const watch = watchFor(properties, aws.clock.now());
    const barrier = new Barrier(ecsPort(aws), watch);
    for (let seen = await barrier.look(); seen.state !== 'done'; seen = await barrier.look()) {
      await pauseBetweenLooks(aws, await barrier.report.stage(seen), watch.since);
    }
  },

  unreadable: 'a rollout barrier is nothing in AWS',
  read: async ({ id, ref, attributes }) => ({ id, ref, attributes, properties: {} }),
  find: async () => undefined,
  list: async () => [],
  delete: async () => {},
};

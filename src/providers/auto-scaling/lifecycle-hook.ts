import { allFinished } from '../../core/collections.ts';
import type { LifecycleHook, LifecycleHookAttribute } from '../../schema/generated/aws-autoscaling.ts';
import { defineProvider } from '../define.ts';
import { facetsOf } from '../parts/facets.ts';
import type { Context } from '../provider.ts';
import { describeGroups, NAMES } from './groups.ts';
import { deleteHook, HOOK_SETTINGS, hooksOf, putHook } from './hooks.ts';

const identify = (group: string, name: string) => ({ id: `${group}|${name}`, ref: name, attributes: {} });

/** A group's name may hold a bar; a hook's cannot. */
const placeOf = (id: string) => [id.slice(0, id.lastIndexOf('|')), id.slice(id.lastIndexOf('|') + 1)] as const;

async function observe({ aws }: Context, group: string, name: string) {
  const hook = (await hooksOf(aws, group)).find(({ LifecycleHookName }) => LifecycleHookName === name);
  return hook && { ...identify(group, name), properties: { ...hook, AutoScalingGroupName: group } };
}

export const lifecycleHook = defineProvider<LifecycleHook, LifecycleHookAttribute>({
  type: 'AWS::AutoScaling::LifecycleHook',
  identity: { by: 'name', property: 'LifecycleHookName', generated: NAMES, within: ['AutoScalingGroupName'] },
  ref: 'accepted',
  attributes: {},
  servedBy: 'AutoScalingGroupName',
  createdWith: ['AutoScalingGroupName', 'LifecycleHookName', ...HOOK_SETTINGS],
  facets: [
    facetsOf<LifecycleHook>().together(HOOK_SETTINGS, async ({ aws, id, properties, previous }) => {
      const [group, LifecycleHookName] = placeOf(id);
      await putHook(aws, group, { ...properties, LifecycleHookName }, previous);
    }),
  ],

  async create({ aws, name, properties }) {
    await putHook(aws, properties.AutoScalingGroupName, { ...properties, LifecycleHookName: name });
    return identify(properties.AutoScalingGroupName, name);
  },

  read: (resource) => observe(resource, ...placeOf(resource.id)),
  find: (creation) => observe(creation, creation.properties.AutoScalingGroupName, creation.name),

  async list({ aws }) {
    const ids = (await describeGroups(aws)).map(async ({ AutoScalingGroupName: group = '' }) =>
      (await hooksOf(aws, group)).map((hook) => identify(group, hook.LifecycleHookName).id),
    );
    return (await allFinished(ids)).flat();
  },

  async delete({ aws, id }) {
    await deleteHook(aws, ...placeOf(id));
  },
});

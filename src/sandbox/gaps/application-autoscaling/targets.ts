// moto has no tags, keeps a target's first role, and leaves its policies and schedules behind when it goes.
import type {
  DeregisterScalableTargetRequest,
  DescribeScalableTargetsRequest,
  DescribeScalableTargetsResponse,
  DescribeScalingPoliciesResponse,
  DescribeScheduledActionsResponse,
  ListTagsForResourceRequest,
  PutScheduledActionRequest,
  RegisterScalableTargetRequest,
  RegisterScalableTargetResponse,
  TagResourceRequest,
  UntagResourceRequest,
} from '@aws-sdk/client-application-auto-scaling';
import { entryOf } from '../../../core/collections.ts';
import { type GapCall, type Gaps, ServiceError, unlessRefused } from '../gap.ts';
import { addressOf, requireTarget, targetAt } from './addresses.ts';

export const targetFixes: Gaps = () => {
  const targets = new Map<string | undefined, { tags: Record<string, string>; role: string | undefined }>();

  function tagsOf(arn: string | undefined) {
    const target = targets.get(arn);
    if (!target) throw new ServiceError({ code: 'ResourceNotFoundException', message: `${arn} does not exist` });
    return target.tags;
  }

  return {
    async RegisterScalableTarget(call: GapCall<RegisterScalableTargetRequest, RegisterScalableTargetResponse>) {
      const { Tags, RoleARN } = call.input;
      if (Tags && (await targetAt(call))) {
        const message = 'The scalable target that you tried to tag already exists. To update tags, use TagResource.';
        throw new ServiceError({ code: 'ValidationException', message });
      }
      const output = await call.forward();
      const target = entryOf(targets, output.ScalableTargetARN, () => ({ tags: { ...Tags }, role: RoleARN }));
      target.role = RoleARN ?? target.role;
      return output;
    },
    async DescribeScalableTargets({
      forward,
    }: GapCall<DescribeScalableTargetsRequest, DescribeScalableTargetsResponse>) {
      // moto refuses the namespaces that are newer than it.
      const output = (await unlessRefused(forward(), 'ValidationException')) ?? { ScalableTargets: [] };
      for (const target of output.ScalableTargets ?? []) target.RoleARN = targets.get(target.ScalableTargetARN)?.role;
      return output;
    },
    async DeregisterScalableTarget(call: GapCall<DeregisterScalableTargetRequest>) {
      await requireTarget(call);
      const address = addressOf(call.input);
      const policies = await call.sandbox<DescribeScalingPoliciesResponse>('DescribeScalingPolicies', address);
      for (const { PolicyName } of policies.ScalingPolicies ?? [])
        await call.sandbox('DeleteScalingPolicy', { ...address, PolicyName });
      const actions = await call.moto<DescribeScheduledActionsResponse>('DescribeScheduledActions', address);
      for (const { ScheduledActionName } of actions.ScheduledActions ?? [])
        await call.moto('DeleteScheduledAction', { ...address, ScheduledActionName });
      targets.delete((await targetAt(call))?.ScalableTargetARN);
      return call.forward();
    },
    async PutScheduledAction(call: GapCall<PutScheduledActionRequest>) {
      await requireTarget(call);
      const query = { ...addressOf(call.input), ScheduledActionNames: [call.input.ScheduledActionName] };
      const { ScheduledActions } = await call.moto<DescribeScheduledActionsResponse>('DescribeScheduledActions', query);
      const { Schedule, Timezone, ScalableTargetAction } = ScheduledActions?.[0] ?? {};
      return call.forward({ Schedule, Timezone, ScalableTargetAction, ...call.input });
    },
    ListTagsForResource: ({ input }: GapCall<ListTagsForResourceRequest>) => ({ Tags: tagsOf(input.ResourceARN) }),
    TagResource({ input }: GapCall<TagResourceRequest>) {
      Object.assign(tagsOf(input.ResourceARN), input.Tags);
      return {};
    },
    UntagResource({ input }: GapCall<UntagResourceRequest>) {
      for (const key of input.TagKeys ?? []) Reflect.deleteProperty(tagsOf(input.ResourceARN), key);
      return {};
    },
  };
};

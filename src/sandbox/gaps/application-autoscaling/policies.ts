// moto gives a policy a new ARN at each put, takes one for a target that is not there, and has no predictive scaling.
import { randomUUID } from 'node:crypto';
import type {
  DeleteScalingPolicyRequest,
  DescribeScalingPoliciesRequest,
  PutScalingPolicyRequest,
  PutScalingPolicyResponse,
  ScalingPolicy,
} from '@aws-sdk/client-application-auto-scaling';
import { entryOf } from '../../../core/collections.ts';
import { arnOf, environmentOf } from '../../../core/environment.ts';
import { type GapCall, type Gaps, ServiceError } from '../gap.ts';
import { type Address, addressOf, notFound, requireTarget } from './addresses.ts';

const keyOf = (policy: Address & { PolicyName?: string }) => JSON.stringify([addressOf(policy), policy.PolicyName]);

/** The target and the predefined metric that a policy tracks on it. */
function tracked(policy: PutScalingPolicyRequest | ScalingPolicy): string | undefined {
  const metric = policy.TargetTrackingScalingPolicyConfiguration?.PredefinedMetricSpecification;
  return metric && JSON.stringify([addressOf(policy), metric.PredefinedMetricType, metric.ResourceLabel]);
}

export const policyFixes: Gaps = () => {
  const regions = new Map<string, Map<string, ScalingPolicy>>();
  const policiesIn = (region: string) => entryOf(regions, region, () => new Map<string, ScalingPolicy>());
  // moto keeps the others too, since it makes and deletes their alarms.
  const isInMoto = (policy?: ScalingPolicy) => policy !== undefined && policy.PolicyType !== 'PredictiveScaling';

  return {
    async PutScalingPolicy(call: GapCall<PutScalingPolicyRequest, PutScalingPolicyResponse>) {
      const { input, region } = call;
      await requireTarget(call);
      const [policies, key, metric] = [policiesIn(region), keyOf(input), tracked(input)];
      if (metric && [...policies].some(([other, policy]) => other !== key && tracked(policy) === metric)) {
        const message = 'Only one TargetTrackingScaling policy for a given metric specification is allowed.';
        throw new ServiceError({ code: 'ValidationException', message });
      }
      const old = policies.get(key);
      const name = `scalingPolicy:${randomUUID()}:resource/${input.ServiceNamespace}/${input.ResourceId}:policyName/${input.PolicyName}`;
      const policy = {
        ...input,
        PolicyType: input.PolicyType ?? old?.PolicyType ?? 'StepScaling',
        PolicyARN: old?.PolicyARN ?? arnOf(environmentOf(await call.account(), region), 'autoscaling', name),
        CreationTime: old?.CreationTime ?? new Date(),
      };
      if (isInMoto(old)) await call.moto('DeleteScalingPolicy', { ...addressOf(input), PolicyName: input.PolicyName });
      const { Alarms = [] } = isInMoto(policy) ? await call.forward({ ...input, PolicyType: policy.PolicyType }) : {};
      policies.set(key, { ...policy, Alarms });
      return { PolicyARN: policy.PolicyARN, Alarms };
    },
    DescribeScalingPolicies({ input, region }: GapCall<DescribeScalingPoliciesRequest>) {
      const parts = ['ServiceNamespace', 'ResourceId', 'ScalableDimension'] as const;
      const ScalingPolicies = [...policiesIn(region).values()]
        .filter((policy) => parts.every((part) => input[part] === undefined || input[part] === policy[part]))
        .filter(({ PolicyName = '' }) => !input.PolicyNames?.length || input.PolicyNames.includes(PolicyName));
      return { ScalingPolicies };
    },
    DeleteScalingPolicy({ input, region, forward }: GapCall<DeleteScalingPolicyRequest>) {
      const policy = policiesIn(region).get(keyOf(input));
      if (!policiesIn(region).delete(keyOf(input))) throw notFound('scaling policy', input);
      return isInMoto(policy) ? forward() : {};
    },
  };
};

import {
  DeleteScalingPolicyCommand,
  DescribeScalingPoliciesCommand,
  type DescribeScalingPoliciesRequest,
  PutScalingPolicyCommand,
  type PutScalingPolicyRequest,
  PutScalingPolicyRequest$,
} from '@aws-sdk/client-application-auto-scaling';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { applicationAutoScaling } from '../../aws/services/application-auto-scaling.ts';
import type { ScalingPolicy, ScalingPolicyAttribute } from '../../schema/generated/aws-applicationautoscaling.ts';
import { defineProvider } from '../define.ts';
import { toApi } from '../parts/casing.ts';
import { facetsOf } from '../parts/facets.ts';
import { pick } from '../parts/shapes.ts';
import { ADDRESS, type Address, addressOf, inEveryNamespace, targetId } from './targets.ts';

const TARGET = ['ScalingTargetId', ...ADDRESS] as const;
const SETTINGS = [
  'PolicyType',
  'StepScalingPolicyConfiguration',
  'TargetTrackingScalingPolicyConfiguration',
  'PredictiveScalingPolicyConfiguration',
] as const;

type Place = Address & { readonly PolicyName: string };

const identify = (Arn: string, dimension = '') => ({ id: `${Arn}|${dimension}`, ref: Arn, attributes: { Arn } });

const placeIn = (properties: ScalingPolicy): Place => ({
  ...addressOf(properties.ScalingTargetId ?? targetId(properties)),
  PolicyName: properties.PolicyName,
});

/** Undefined for an id that no policy can have. */
function placeOf(id: string): Place | undefined {
  const [, ServiceNamespace, ResourceId, PolicyName, ScalableDimension] =
    /:resource\/([^/]+)\/(.+?):policyName\/(.+?)(?::createdBy\/.+)?\|([^|]+)$/.exec(id) ?? [];
  return PolicyName ? ({ ServiceNamespace, ResourceId, ScalableDimension, PolicyName } as Place) : undefined;
}

const describe = (aws: Aws, query: DescribeScalingPoliciesRequest) =>
  aws.all(
    applicationAutoScaling,
    (NextToken) => new DescribeScalingPoliciesCommand({ ...query, NextToken }),
    (page) => [page.ScalingPolicies, page.NextToken],
  );

async function observe(aws: Aws, { PolicyName, ...address }: Place) {
  const live = (await describe(aws, address)).find(
    (policy) => policy.PolicyName === PolicyName && policy.ResourceId === address.ResourceId,
  );
  if (!live?.PolicyARN) return undefined;
  const properties = { ...pick(live, SETTINGS), ...address, PolicyName, ScalingTargetId: targetId(address) };
  return { ...identify(live.PolicyARN, address.ScalableDimension), properties: properties as ScalingPolicy };
}

async function put({ aws, properties }: { aws: Aws; properties: ScalingPolicy }) {
  const input = toApi<PutScalingPolicyRequest>(PutScalingPolicyRequest$, {
    ...placeIn(properties),
    ...pick(properties, SETTINGS),
  });
  const { PolicyARN } = await aws.send(applicationAutoScaling, new PutScalingPolicyCommand(input));
  return identify(present(PolicyARN, 'PolicyARN'), input.ScalableDimension);
}

export const scalingPolicy = defineProvider<ScalingPolicy, ScalingPolicyAttribute>({
  type: 'AWS::ApplicationAutoScaling::ScalingPolicy',
  identity: { by: 'name', property: 'PolicyName', within: TARGET },
  ref: 'accepted',
  attributes: { Arn: { from: 'accepted' } },
  // A target can have only one tracking policy for a metric.
  deleteFirstWhenSame: TARGET,
  createdWith: ['PolicyName', ...TARGET, ...SETTINGS],
  facets: [
    facetsOf<ScalingPolicy>().together(SETTINGS, async (change) => {
      await put(change);
    }),
  ],
  create: put,

  async read({ aws, id }) {
    const place = placeOf(id);
    return place && observe(aws, place);
  },

  find: ({ aws, properties }) => observe(aws, placeIn(properties)),

  async list({ aws }) {
    const policies = await inEveryNamespace((ServiceNamespace) => describe(aws, { ServiceNamespace }));
    return policies.map(({ PolicyARN = '', ScalableDimension }) => identify(PolicyARN, ScalableDimension).id);
  },

  async delete({ aws, id, properties }) {
    const place = placeOf(id) ?? placeIn(properties);
    await aws.sendIfExists(applicationAutoScaling, new DeleteScalingPolicyCommand(place));
  },
});

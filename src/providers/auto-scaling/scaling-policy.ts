import {
  DeletePolicyCommand,
  DescribePoliciesCommand,
  type DescribePoliciesType,
  PutScalingPolicyCommand,
  type PutScalingPolicyType,
} from '@aws-sdk/client-auto-scaling';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { autoScaling } from '../../aws/services/auto-scaling.ts';
import type { ScalingPolicy, ScalingPolicyAttribute } from '../../schema/generated/aws-autoscaling.ts';
import { defineProvider } from '../define.ts';
import { facetsOf } from '../parts/facets.ts';
import { loosely, pick, textIfGiven } from '../parts/shapes.ts';
import { NAMES, unlessGone } from './groups.ts';
import { wholeNumber } from './numbers.ts';

const SETTINGS = [
  'PolicyType',
  'AdjustmentType',
  'ScalingAdjustment',
  'MinAdjustmentMagnitude',
  'Cooldown',
  'StepAdjustments',
  'MetricAggregationType',
  'EstimatedInstanceWarmup',
  'TargetTrackingConfiguration',
  'PredictiveScalingConfiguration',
] as const;

const identify = (Arn: string, PolicyName: string) => ({ id: Arn, ref: Arn, attributes: { Arn, PolicyName } });

function placeOf(arn: string) {
  const [, AutoScalingGroupName = '', PolicyName = arn] =
    /:autoScalingGroupName\/([^:]+):policyName\/(.+)$/.exec(arn) ?? [];
  return { AutoScalingGroupName, PolicyName };
}

const describe = (aws: Aws, query: DescribePoliciesType) =>
  aws.all(
    autoScaling,
    (NextToken) => new DescribePoliciesCommand({ ...query, NextToken }),
    (page) => [page.ScalingPolicies, page.NextToken],
  );

async function observe(aws: Aws, { AutoScalingGroupName, PolicyName }: ReturnType<typeof placeOf>) {
  const [live] = (await unlessGone(describe(aws, { AutoScalingGroupName, PolicyNames: [PolicyName] }))) ?? [];
  if (!live?.PolicyARN) return undefined;
  const properties = { ...pick(live, SETTINGS), AutoScalingGroupName, Cooldown: textIfGiven(live.Cooldown) };
  return { ...identify(live.PolicyARN, PolicyName), properties: properties as ScalingPolicy };
}

function put(aws: Aws, PolicyName: string, properties: ScalingPolicy) {
  const input = { ...properties, PolicyName, Cooldown: wholeNumber('Cooldown', properties.Cooldown) };
  return aws.send(autoScaling, new PutScalingPolicyCommand(loosely<PutScalingPolicyType>(input)));
}

export const scalingPolicy = defineProvider<ScalingPolicy, ScalingPolicyAttribute>({
  type: 'AWS::AutoScaling::ScalingPolicy',
  identity: { by: 'assignment', repeats: 'safely', generated: NAMES },
  ref: 'accepted',
  attributes: { Arn: { from: 'accepted' }, PolicyName: { from: 'accepted' } },
  createdWith: ['AutoScalingGroupName', ...SETTINGS],
  facets: [
    facetsOf<ScalingPolicy>().together(SETTINGS, async ({ aws, id, properties }) => {
      await put(aws, placeOf(id).PolicyName, properties);
    }),
  ],

  async create({ aws, name, properties }) {
    const { PolicyARN } = await put(aws, name, properties);
    // The API does not promise the ARN in its answer.
    const arn = PolicyARN ?? (await observe(aws, { ...properties, PolicyName: name }))?.id;
    return identify(present(arn, 'PolicyARN'), name);
  },

  read: ({ aws, id }) => observe(aws, placeOf(id)),
  find: ({ aws, name, properties: { AutoScalingGroupName } }) =>
    observe(aws, { AutoScalingGroupName, PolicyName: name }),
  list: async ({ aws }) => (await describe(aws, {})).flatMap(({ PolicyARN }) => PolicyARN ?? []),

  async delete({ aws, id }) {
    await unlessGone(aws.send(autoScaling, new DeletePolicyCommand(placeOf(id))));
  },
});

import type * as Elb from '@aws-sdk/client-elastic-load-balancing-v2';
import type { GapCall, Gaps } from '../gap.ts';
import { Overlay } from './overlay.ts';

type Groups = Elb.DescribeTargetGroupsOutput;

export const targetGroupGaps: Gaps = () => {
  const overlay = new Overlay<Elb.TargetGroup>((live) => live.TargetGroupArn);
  return {
    async CreateTargetGroup({ input, forward }: GapCall<Elb.CreateTargetGroupInput, Groups>) {
      const { TargetGroups } = await forward();
      overlay.merge(TargetGroups?.[0]?.TargetGroupArn, {
        TargetControlPort: input.TargetControlPort,
        Matcher: input.Matcher,
      });
      return { TargetGroups: overlay.over(TargetGroups) };
    },
    async ModifyTargetGroup({ input, forward }: GapCall<Elb.ModifyTargetGroupInput, Groups>) {
      const { TargetGroups } = await forward();
      overlay.merge(input.TargetGroupArn, { Matcher: input.Matcher });
      return { TargetGroups: overlay.over(TargetGroups) };
    },
    async DescribeTargetGroups({ forward }: GapCall<Elb.DescribeTargetGroupsInput, Groups>) {
      const output = await forward();
      return { ...output, TargetGroups: overlay.over(output.TargetGroups) };
    },
    /** moto goes by the id alone, whatever the port, and refuses a target that is not registered. */
    async DeregisterTargets({ input, forward, moto }: GapCall<Elb.DeregisterTargetsInput>) {
      const { TargetGroupArn } = input;
      const { TargetGroups } = await moto<Groups>('DescribeTargetGroups', { TargetGroupArns: [TargetGroupArn] });
      const { TargetHealthDescriptions = [] } = await moto<Elb.DescribeTargetHealthOutput>('DescribeTargetHealth', {
        TargetGroupArn,
      });
      const Targets = (input.Targets ?? []).filter(({ Id, Port = TargetGroups?.[0]?.Port }) =>
        TargetHealthDescriptions.some(({ Target }) => Target?.Id === Id && Target?.Port === Port),
      );
      return Targets.length > 0 ? forward({ ...input, Targets }) : {};
    },
  };
};

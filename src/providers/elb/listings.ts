import {
  DescribeListenersCommand,
  DescribeLoadBalancersCommand,
  type DescribeLoadBalancersInput,
  DescribeRulesCommand,
} from '@aws-sdk/client-elastic-load-balancing-v2';
import type { Aws } from '../../aws/aws.ts';
import { elb } from '../../aws/services/elb.ts';
import { allFinished } from '../../core/collections.ts';

/** Empty if any of those asked for is unknown. */
export const balancers = (aws: Aws, which: DescribeLoadBalancersInput = {}) =>
  aws.all(
    elb,
    (Marker) => new DescribeLoadBalancersCommand({ ...which, Marker }),
    (page) => [page.LoadBalancers, page.NextMarker],
  );

export const listenersOf = (aws: Aws, LoadBalancerArn: string) =>
  aws.all(
    elb,
    (Marker) => new DescribeListenersCommand({ LoadBalancerArn, Marker }),
    (page) => [page.Listeners, page.NextMarker],
  );

/** Without the default rule, which is part of the listener. */
export const rulesOf = (aws: Aws, ListenerArn: string) =>
  aws.all(
    elb,
    (Marker) => new DescribeRulesCommand({ ListenerArn, Marker }),
    (page) => [page.Rules?.filter(({ IsDefault }) => !IsDefault), page.NextMarker],
  );

export const balancerArns = async (aws: Aws) => (await balancers(aws)).flatMap((live) => live.LoadBalancerArn ?? []);

export async function listenerArns(aws: Aws): Promise<string[]> {
  const listeners = await allFinished((await balancerArns(aws)).map((arn) => listenersOf(aws, arn)));
  return listeners.flat().flatMap((live) => live.ListenerArn ?? []);
}

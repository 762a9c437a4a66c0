import {
  DescribeInstanceAttributeCommand,
  DescribeInstancesCommand,
  type InstanceAttributeName,
  type Instance as LiveInstance,
} from '@aws-sdk/client-ec2';
import { ec2 } from '../../../../aws/services/ec2.ts';
import { SECOND } from '../../../../core/clock.ts';
import { CrowflyError } from '../../../../core/errors.ts';
import type { Existing } from '../../../provider.ts';
import { Kind } from '../../kind.ts';

export type Target = Pick<Existing<unknown>, 'aws' | 'id'>;

export const STARTS_IN = 15 * SECOND;
export const STOPS_IN = 30 * SECOND;

export const stateOf = ({ State }: LiveInstance) => State?.Name;

export const isGone = (live: LiveInstance) => stateOf(live) === 'shutting-down' || stateOf(live) === 'terminated';

export const instances = new Kind({
  idFilter: 'instance-id',
  command: (Filters, NextToken) => new DescribeInstancesCommand({ Filters, NextToken }),
  items: (page) => page.Reservations?.flatMap(({ Instances = [] }) => Instances),
  idOf: (item) => item.InstanceId,
  isGone,
});

export const attributeOf = ({ aws, id }: Target, Attribute: InstanceAttributeName) =>
  aws.send(ec2, new DescribeInstanceAttributeCommand({ InstanceId: id, Attribute }));

export function notRunning(live: LiveInstance): CrowflyError {
  const reason = live.StateReason?.Message;
  return new CrowflyError({
    code: 'failed-to-settle',
    summary: `the instance ${live.InstanceId} is ${stateOf(live)}${reason ? `: ${reason}` : ''}`,
    next: 'fix the cause and deploy again.',
  });
}

export function untilInstance(
  { aws, id }: Target,
  goal: 'start' | 'stop',
  isThere: (live: LiveInstance) => boolean,
): Promise<LiveInstance> {
  const wait = { waitingFor: `the instance to ${goal}`, expected: goal === 'start' ? STARTS_IN : STOPS_IN };
  return instances.until(aws, id, wait, (live) => {
    if (isGone(live)) throw notRunning(live);
    return isThere(live);
  });
}

/** Stopped counts, because its owner or its user data may stop it. */
export const untilSteady = (target: Target) =>
  untilInstance(target, 'start', (live) => stateOf(live) === 'running' || stateOf(live) === 'stopped');

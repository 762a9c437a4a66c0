import { type AutoScalingGroup as LiveGroup, DescribeAutoScalingGroupsCommand } from '@aws-sdk/client-auto-scaling';
import { tolerating } from '../../aws/aws-error.ts';
import type { Aws } from '../../aws/aws.ts';
import type { Batch } from '../../aws/batcher.ts';
import { autoScaling } from '../../aws/services/auto-scaling.ts';

export type { LiveGroup };

export const NAMES = { maxLength: 255 };

/** Undefined when the group, or the thing on it, is gone. */
export const unlessGone = <T>(call: Promise<T>) =>
  tolerating(call, 'ValidationError', /not found|no lifecycle hook found/i);

export const describeGroups = (aws: Aws, AutoScalingGroupNames?: string[]) =>
  aws.all(
    autoScaling,
    (NextToken) => new DescribeAutoScalingGroupsCommand({ AutoScalingGroupNames, NextToken }),
    (page) => [page.AutoScalingGroups, page.NextToken],
  );

const GROUPS: Batch<LiveGroup> = {
  key: 'Auto Scaling groups',
  maxIds: 50,
  describe: describeGroups,
  idOf: (group) => group.AutoScalingGroupName,
};

export const lookUpGroup = (aws: Aws, name: string) => aws.lookUp(GROUPS, name);

/** A group has a status only while it is being deleted. */
export const isGoing = ({ Status }: LiveGroup) => Boolean(Status);

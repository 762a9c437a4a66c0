import type { DescribeInstancesResult, Instance } from '@aws-sdk/client-ec2';
import type { GapCall } from '../../gap.ts';

export const instancesIn = ({ Reservations = [] }: DescribeInstancesResult) =>
  Reservations.flatMap(({ Instances = [] }) => Instances);

/** Refuses an id that is unknown. */
export async function instanceNamed(ask: GapCall['moto'], id: string | undefined): Promise<Instance> {
  return instancesIn(await ask<DescribeInstancesResult>('DescribeInstances', { InstanceIds: [id] }))[0] ?? {};
}

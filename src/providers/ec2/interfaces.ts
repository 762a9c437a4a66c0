// Network interfaces outlive their owners by minutes, and hold their subnet and groups meanwhile.
import {
  DeleteNetworkInterfaceCommand,
  DescribeNetworkInterfacesCommand,
  type NetworkInterface,
} from '@aws-sdk/client-ec2';
import { isAwsError, tolerating } from '../../aws/aws-error.ts';
import type { Aws } from '../../aws/aws.ts';
import type { Batch } from '../../aws/batcher.ts';
import type { Command } from '../../aws/command.ts';
import { backoff } from '../../aws/delays.ts';
import { ec2 } from '../../aws/services/ec2.ts';
import { MINUTE, SECOND } from '../../core/clock.ts';

/** Lambda's take the longest. */
export const INTERFACES_LINGER = 45 * MINUTE;
/** A dependency that no interface explains, such as another group's rule, is given this long to clear. */
const UNEXPLAINED_AT_MOST = 2 * MINUTE;

type Holder = 'subnet-id' | 'group-id';

const isIn = (id: string, { SubnetId, Groups = [] }: NetworkInterface) =>
  SubnetId === id || Groups.some(({ GroupId }) => GroupId === id);

const interfacesBy = (Name: Holder): Batch<{ id: string; interfaces: NetworkInterface[] }> => ({
  key: `EC2 interfaces by ${Name}`,
  maxIds: 200,
  idOf: ({ id }) => id,
  async describe(aws, Values) {
    const all = await aws.all(
      ec2,
      (NextToken) => new DescribeNetworkInterfacesCommand({ Filters: [{ Name, Values }], NextToken }),
      (page) => [page.NetworkInterfaces, page.NextToken],
    );
    return Values.map((id) => ({ id, interfaces: all.filter((candidate) => isIn(id, candidate)) }));
  },
});

/** Lambda deletes its interfaces with the function's role, and so never does once that role is gone. */
const isAbandoned = ({ Status, Description }: NetworkInterface) =>
  Status === 'available' && Description?.startsWith('AWS Lambda VPC ENI');

/** Says whether there were any to wait for. */
async function outwaitInterfaces(aws: Aws, holder: Holder, id: string): Promise<boolean> {
  const started = aws.clock.now();
  for (let waited = false; ; waited = true) {
    const { interfaces = [] } = (await aws.lookUp(interfacesBy(holder), id)) ?? {};
    const [first] = interfaces;
    if (!first) return waited;
    const abandoned = interfaces.filter(isAbandoned);
    for (const { NetworkInterfaceId } of abandoned) {
      const deleting = aws.sendIfExists(ec2, new DeleteNetworkInterfaceCommand({ NetworkInterfaceId }));
      await tolerating(deleting, 'InvalidNetworkInterface.InUse');
    }
    const owner = first.Description ? ` (${first.Description})` : '';
    const patience = abandoned.length === interfaces.length ? 0 : (aws.clock.now() - started) / 20;
    const delay = Math.min(15 * SECOND, SECOND + patience);
    await aws.pause(`network interface ${first.NetworkInterfaceId}${owner} to be released`, delay);
  }
}

/** While interfaces hold the subnet or group, they are watched, and the delete is not sent again. */
export async function deleteOnceFree(aws: Aws, holder: Holder, id: string, deletion: Command<unknown>): Promise<void> {
  for (let failures = 1, since = aws.clock.now(); ; failures++) {
    try {
      await aws.sendIfExists(ec2, deletion);
      return;
    } catch (error) {
      if (!isAwsError(error, 'DependencyViolation')) throw error;
      if (await outwaitInterfaces(aws, holder, id)) [failures, since] = [0, aws.clock.now()];
      else if (aws.clock.now() - since > UNEXPLAINED_AT_MOST) throw error;
      else await aws.pause('what depends on it to go', backoff(failures + 2, 15 * SECOND));
    }
  }
}

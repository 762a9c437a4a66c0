import { DescribeLogGroupsCommand } from '@aws-sdk/client-cloudwatch-logs';
import type { Aws } from '../../aws/aws.ts';
import { logs } from '../../aws/services/logs.ts';
import { allFinished } from '../../core/collections.ts';
import type { MemberIds } from './address.ts';

export const groupNames = (aws: Aws) =>
  aws.all(
    logs,
    (nextToken) => new DescribeLogGroupsCommand({ nextToken }),
    (page) => [page.logGroups?.flatMap(({ logGroupName }) => logGroupName ?? []), page.nextToken],
  );

/** The ids of what CloudWatch Logs lists only group by group. */
export async function idsInEveryGroup(aws: Aws, ids: MemberIds, namesIn: (logGroupName: string) => Promise<string[]>) {
  const idsIn = async (logGroupName: string) =>
    (await namesIn(logGroupName)).map((name) => ids.identify({ logGroupName, name }).id);
  return (await allFinished((await groupNames(aws)).map(idsIn))).flat();
}

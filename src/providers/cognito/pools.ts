// Finding user pools and the things in them.
import { DescribeUserPoolCommand, ListUserPoolsCommand } from '@aws-sdk/client-cognito-identity-provider';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { cognitoIdp } from '../../aws/services/cognito-idp.ts';
import { allFinished } from '../../core/collections.ts';
import type { Physical } from '../provider.ts';

/** A thing in a pool, whose `Ref` is its own name or id. */
export const inPool = (poolId: string, own: string): Physical<never> => ({
  id: `${poolId}|${own}`,
  ref: own,
  attributes: {},
});

/** A name may itself hold a bar. */
export function partsOf(id: string): [poolId: string, own: string] {
  const [poolId = '', ...own] = id.split('|');
  return [poolId, own.join('|')];
}

export async function describePool(aws: Aws, UserPoolId: string) {
  const { UserPool } = await aws.send(cognitoIdp, new DescribeUserPoolCommand({ UserPoolId }));
  return present(UserPool, 'the user pool');
}

export const poolIfExists = async (aws: Aws, UserPoolId: string | undefined) =>
  (await aws.sendIfExists(cognitoIdp, new DescribeUserPoolCommand({ UserPoolId })))?.UserPool;

export const allPools = (aws: Aws) =>
  aws.all(
    cognitoIdp,
    (NextToken) => new ListUserPoolsCommand({ MaxResults: 60, NextToken }),
    (page) => [page.UserPools, page.NextToken],
  );

export const poolIds = async (aws: Aws) => (await allPools(aws)).flatMap(({ Id }) => Id ?? []);

/** The ids of one kind of thing across all pools. `ownIds` lists those of one pool. */
export async function idsInPools(aws: Aws, ownIds: (poolId: string) => Promise<(string | undefined)[]>) {
  const idsIn = async (poolId: string) => (await ownIds(poolId)).flatMap((own) => (own ? inPool(poolId, own).id : []));
  return (await allFinished((await poolIds(aws)).map(idsIn))).flat();
}

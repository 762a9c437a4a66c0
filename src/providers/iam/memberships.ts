// A user's place in a group, which both a user's `Groups` and a UserToGroupAddition can fill.
import {
  AddUserToGroupCommand,
  GetAccountAuthorizationDetailsCommand,
  GetGroupCommand,
  ListGroupsForUserCommand,
  RemoveUserFromGroupCommand,
} from '@aws-sdk/client-iam';
import type { Aws } from '../../aws/aws.ts';
import { iam } from '../../aws/services/iam.ts';
import { allFinished } from '../../core/collections.ts';
import { compareLists } from '../parts/facets.ts';
import type { ResourceContext } from '../provider.ts';
import { takeAway } from './common.ts';

export interface Membership {
  readonly GroupName: string;
  readonly UserName: string;
}

export const membershipClaim = ({ GroupName, UserName }: Membership) =>
  `iam:members/${GroupName}/${UserName}`.toLowerCase();

export const isAmong = (all: readonly Membership[], one: Membership) =>
  all.map(membershipClaim).includes(membershipClaim(one));

export const endMemberships = (aws: Aws, memberships: readonly Membership[]) =>
  allFinished(memberships.map((membership) => takeAway(aws, new RemoveUserFromGroupCommand(membership))));

/** Leaving comes first, because a user can be in ten groups at most. What another resource holds stays. */
export async function moveMemberships({ aws, heldByAnother }: ResourceContext, from: Membership[], to: Membership[]) {
  const { put, removed } = compareLists(from, to, membershipClaim);
  await endMemberships(
    aws,
    removed.filter((membership) => !heldByAnother(membershipClaim(membership))),
  );
  await allFinished(put.map((membership) => aws.send(iam, new AddUserToGroupCommand(membership))));
}

export function membershipsOfUser(aws: Aws, UserName: string): Promise<Membership[]> {
  return aws.all(
    iam,
    (Marker) => new ListGroupsForUserCommand({ UserName, Marker }),
    (page) => [page.Groups?.map(({ GroupName = '' }) => ({ GroupName, UserName })), page.Marker],
  );
}

export function membershipsOfGroup(aws: Aws, GroupName: string): Promise<Membership[]> {
  return aws.all(
    iam,
    (Marker) => new GetGroupCommand({ GroupName, Marker }),
    (page) => [page.Users?.map(({ UserName = '' }) => ({ GroupName, UserName })), page.Marker],
  );
}

export function allMemberships(aws: Aws): Promise<Membership[]> {
  return aws.all(
    iam,
    (Marker) => new GetAccountAuthorizationDetailsCommand({ Marker, Filter: ['User'] }),
    ({ UserDetailList = [], Marker }) => [
      UserDetailList.flatMap(({ UserName = '', GroupList = [] }) =>
        GroupList.map((GroupName) => ({ GroupName, UserName })),
      ),
      Marker,
    ],
  );
}

// Roles, users and groups hold policies alike, but each through calls of its own.
import {
  AttachGroupPolicyCommand,
  AttachRolePolicyCommand,
  AttachUserPolicyCommand,
  DeleteGroupPolicyCommand,
  DeleteRolePolicyCommand,
  DeleteUserPolicyCommand,
  DetachGroupPolicyCommand,
  DetachRolePolicyCommand,
  DetachUserPolicyCommand,
  GetAccountAuthorizationDetailsCommand,
  GetGroupPolicyCommand,
  GetRolePolicyCommand,
  GetUserPolicyCommand,
  ListAttachedGroupPoliciesCommand,
  ListAttachedRolePoliciesCommand,
  ListAttachedUserPoliciesCommand,
  ListGroupPoliciesCommand,
  ListRolePoliciesCommand,
  ListUserPoliciesCommand,
  type PolicyDetail,
  PutGroupPolicyCommand,
  PutRolePolicyCommand,
  PutUserPolicyCommand,
} from '@aws-sdk/client-iam';
import type { Aws } from '../../aws/aws.ts';
import type { Command } from '../../aws/command.ts';
import { iam } from '../../aws/services/iam.ts';
import type { Json } from '../../core/json.ts';
import { text } from '../parts/shapes.ts';
import { decoded, takeAway } from './common.ts';

export const KINDS = ['Roles', 'Users', 'Groups'] as const;
export type Kind = (typeof KINDS)[number];

export interface Principal {
  readonly kind: Kind;
  readonly name: string;
}

interface Commands {
  get(name: string, PolicyName: string): Command<{ PolicyDocument?: string }>;
  put(name: string, PolicyName: string, PolicyDocument: string): Command<unknown>;
  remove(name: string, PolicyName: string): Command<unknown>;
  attach(name: string, PolicyArn: string): Command<unknown>;
  detach(name: string, PolicyArn: string): Command<unknown>;
  listInline(name: string, Marker?: string): Command<{ PolicyNames?: string[]; Marker?: string }>;
  listAttached(
    name: string,
    Marker?: string,
  ): Command<{ AttachedPolicies?: { PolicyArn?: string }[]; Marker?: string }>;
}

const COMMANDS: Record<Kind, Commands> = {
  Roles: {
    get: (RoleName, PolicyName) => new GetRolePolicyCommand({ RoleName, PolicyName }),
    put: (RoleName, PolicyName, PolicyDocument) => new PutRolePolicyCommand({ RoleName, PolicyName, PolicyDocument }),
    remove: (RoleName, PolicyName) => new DeleteRolePolicyCommand({ RoleName, PolicyName }),
    attach: (RoleName, PolicyArn) => new AttachRolePolicyCommand({ RoleName, PolicyArn }),
    detach: (RoleName, PolicyArn) => new DetachRolePolicyCommand({ RoleName, PolicyArn }),
    listInline: (RoleName, Marker) => new ListRolePoliciesCommand({ RoleName, Marker }),
    listAttached: (RoleName, Marker) => new ListAttachedRolePoliciesCommand({ RoleName, Marker }),
  },
  Users: {
    get: (UserName, PolicyName) => new GetUserPolicyCommand({ UserName, PolicyName }),
    put: (UserName, PolicyName, PolicyDocument) => new PutUserPolicyCommand({ UserName, PolicyName, PolicyDocument }),
    remove: (UserName, PolicyName) => new DeleteUserPolicyCommand({ UserName, PolicyName }),
    attach: (UserName, PolicyArn) => new AttachUserPolicyCommand({ UserName, PolicyArn }),
    detach: (UserName, PolicyArn) => new DetachUserPolicyCommand({ UserName, PolicyArn }),
    listInline: (UserName, Marker) => new ListUserPoliciesCommand({ UserName, Marker }),
    listAttached: (UserName, Marker) => new ListAttachedUserPoliciesCommand({ UserName, Marker }),
  },
  Groups: {
    get: (GroupName, PolicyName) => new GetGroupPolicyCommand({ GroupName, PolicyName }),
    put: (GroupName, PolicyName, PolicyDocument) =>
      new PutGroupPolicyCommand({ GroupName, PolicyName, PolicyDocument }),
    remove: (GroupName, PolicyName) => new DeleteGroupPolicyCommand({ GroupName, PolicyName }),
    attach: (GroupName, PolicyArn) => new AttachGroupPolicyCommand({ GroupName, PolicyArn }),
    detach: (GroupName, PolicyArn) => new DetachGroupPolicyCommand({ GroupName, PolicyArn }),
    listInline: (GroupName, Marker) => new ListGroupPoliciesCommand({ GroupName, Marker }),
    listAttached: (GroupName, Marker) => new ListAttachedGroupPoliciesCommand({ GroupName, Marker }),
  },
};

export function principalsOf(lists: Partial<Record<Kind, readonly string[]>>): Principal[] {
  return KINDS.flatMap((kind) => (lists[kind] ?? []).map((name) => ({ kind, name })));
}

export function namesByKind(principals: readonly Principal[]): Record<Kind, string[]> {
  const names = (wanted: Kind) => principals.filter(({ kind }) => kind === wanted).map(({ name }) => name);
  return { Roles: names('Roles'), Users: names('Users'), Groups: names('Groups') };
}

/** A principal's place for one policy: an inline one by its name, or a managed one by its ARN. */
export interface Place extends Principal {
  readonly policy: string;
}

/** IAM's names ignore case, and none contains a slash or a colon, so no two places share a claim. */
export const claimOf = ({ kind, name, policy }: Place) => `iam:${kind}/${name}/${policy}`.toLowerCase();

export async function getInline(aws: Aws, { kind, name, policy }: Place) {
  return decoded((await aws.sendIfExists(iam, COMMANDS[kind].get(name, policy)))?.PolicyDocument);
}

export const putInline = (aws: Aws, { kind, name, policy }: Place, document: Json) =>
  aws.send(iam, COMMANDS[kind].put(name, policy, text(document)));

export const removeInline = (aws: Aws, { kind, name, policy }: Place) =>
  takeAway(aws, COMMANDS[kind].remove(name, policy));

export const attach = (aws: Aws, { kind, name, policy }: Place) => aws.send(iam, COMMANDS[kind].attach(name, policy));

export const detach = (aws: Aws, { kind, name, policy }: Place) => takeAway(aws, COMMANDS[kind].detach(name, policy));

export async function livePolicies(aws: Aws, { kind, name }: Principal) {
  const inline = await aws.all(
    iam,
    (Marker) => COMMANDS[kind].listInline(name, Marker),
    (page) => [page.PolicyNames, page.Marker],
  );
  const managed = await aws.all(
    iam,
    (Marker) => COMMANDS[kind].listAttached(name, Marker),
    (page) => [page.AttachedPolicies?.flatMap(({ PolicyArn }) => PolicyArn ?? []), page.Marker],
  );
  const place = (policy: string): Place => ({ kind, name, policy });
  return { inline: inline.map(place), managed: managed.map(place) };
}

const placesOn = (kind: Kind, name = '', policies: PolicyDetail[] = []): Place[] =>
  policies.map(({ PolicyName = '' }) => ({ kind, name, policy: PolicyName }));

export function allInlinePolicies(aws: Aws): Promise<Place[]> {
  return aws.all(
    iam,
    (Marker) => new GetAccountAuthorizationDetailsCommand({ Marker, Filter: ['Role', 'User', 'Group'] }),
    ({ RoleDetailList = [], UserDetailList = [], GroupDetailList = [], Marker }) => [
      [
        ...RoleDetailList.flatMap((role) => placesOn('Roles', role.RoleName, role.RolePolicyList)),
        ...UserDetailList.flatMap((user) => placesOn('Users', user.UserName, user.UserPolicyList)),
        ...GroupDetailList.flatMap((group) => placesOn('Groups', group.GroupName, group.GroupPolicyList)),
      ],
      Marker,
    ],
  );
}

/** The live places that are one resource's to report: its own in the template's order, then those that no other holds. */
export function reportable(
  live: readonly Place[],
  declared: readonly Place[],
  heldByAnother: (claim: string) => boolean,
) {
  const [liveClaims, ownClaims] = [live.map(claimOf), declared.map(claimOf)];
  return [
    ...declared.filter((place) => liveClaims.includes(claimOf(place))),
    ...live.filter((place) => !ownClaims.includes(claimOf(place)) && !heldByAnother(claimOf(place))),
  ];
}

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
  GetGroupPolicyCommand,
  GetRolePolicyCommand,
  GetUserPolicyCommand,
  PutGroupPolicyCommand,
  PutRolePolicyCommand,
  PutUserPolicyCommand,
} from '@aws-sdk/client-iam';
import { tolerating } from '../../aws/aws-error.ts';
import type { Aws } from '../../aws/aws.ts';
import type { Command } from '../../aws/command.ts';
import { iam } from '../../aws/services/iam.ts';
import type { Json } from '../../core/json.ts';
import { text } from '../parts/shapes.ts';
import { decoded } from './common.ts';

export const KINDS = ['Roles', 'Users', 'Groups'] as const;
type Kind = (typeof KINDS)[number];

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
}

const COMMANDS: Record<Kind, Commands> = {
  Roles: {
    get: (RoleName, PolicyName) => new GetRolePolicyCommand({ RoleName, PolicyName }),
    put: (RoleName, PolicyName, PolicyDocument) => new PutRolePolicyCommand({ RoleName, PolicyName, PolicyDocument }),
    remove: (RoleName, PolicyName) => new DeleteRolePolicyCommand({ RoleName, PolicyName }),
    attach: (RoleName, PolicyArn) => new AttachRolePolicyCommand({ RoleName, PolicyArn }),
    detach: (RoleName, PolicyArn) => new DetachRolePolicyCommand({ RoleName, PolicyArn }),
  },
  Users: {
    get: (UserName, PolicyName) => new GetUserPolicyCommand({ UserName, PolicyName }),
    put: (UserName, PolicyName, PolicyDocument) => new PutUserPolicyCommand({ UserName, PolicyName, PolicyDocument }),
    remove: (UserName, PolicyName) => new DeleteUserPolicyCommand({ UserName, PolicyName }),
    attach: (UserName, PolicyArn) => new AttachUserPolicyCommand({ UserName, PolicyArn }),
    detach: (UserName, PolicyArn) => new DetachUserPolicyCommand({ UserName, PolicyArn }),
  },
  Groups: {
    get: (GroupName, PolicyName) => new GetGroupPolicyCommand({ GroupName, PolicyName }),
    put: (GroupName, PolicyName, PolicyDocument) =>
      new PutGroupPolicyCommand({ GroupName, PolicyName, PolicyDocument }),
    remove: (GroupName, PolicyName) => new DeleteGroupPolicyCommand({ GroupName, PolicyName }),
    attach: (GroupName, PolicyArn) => new AttachGroupPolicyCommand({ GroupName, PolicyArn }),
    detach: (GroupName, PolicyArn) => new DetachGroupPolicyCommand({ GroupName, PolicyArn }),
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

/** What has a malformed name or ARN was never put, and must not stop the rollback of the attempt. */
const takeAway = (aws: Aws, command: Command<unknown>) =>
  tolerating(tolerating(aws.sendIfExists(iam, command), 'ValidationError'), 'InvalidInputException');

export async function getInline(aws: Aws, { kind, name, policy }: Place) {
  return decoded((await aws.sendIfExists(iam, COMMANDS[kind].get(name, policy)))?.PolicyDocument);
}

export const putInline = (aws: Aws, { kind, name, policy }: Place, document: Json) =>
  aws.send(iam, COMMANDS[kind].put(name, policy, text(document)));

export const removeInline = (aws: Aws, { kind, name, policy }: Place) =>
  takeAway(aws, COMMANDS[kind].remove(name, policy));

export const attach = (aws: Aws, { kind, name, policy }: Place) => aws.send(iam, COMMANDS[kind].attach(name, policy));

export const detach = (aws: Aws, { kind, name, policy }: Place) => takeAway(aws, COMMANDS[kind].detach(name, policy));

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

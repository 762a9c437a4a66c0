import { arnOf } from '../../core/environment.ts';
import type { Context, Physical } from '../provider.ts';

/** The form that CloudWatch Logs takes. The `Arn` attribute adds `:*`, which calls refuse. */
export const groupArn = ({ environment, id }: Pick<Context, 'environment'> & { readonly id: string }) =>
  arnOf(environment, 'logs', `log-group:${id}`);

/** Something that has a name within a log group. */
export interface Member {
  readonly logGroupName: string;
  readonly name: string;
}

export interface MemberIds {
  identify(member: Member): Physical<never>;
  /** A member's name may hold a `|`; a group's cannot. */
  parse(id: string): Member;
}

export const groupFirst: MemberIds = {
  identify: ({ logGroupName, name }) => ({ id: `${logGroupName}|${name}`, ref: name, attributes: {} }),
  parse: (id) => ({ logGroupName: id.slice(0, id.indexOf('|')), name: id.slice(id.indexOf('|') + 1) }),
};

export const groupLast: MemberIds = {
  identify: ({ logGroupName, name }) => ({ id: `${name}|${logGroupName}`, ref: name, attributes: {} }),
  parse: (id) => ({ logGroupName: id.slice(id.lastIndexOf('|') + 1), name: id.slice(0, id.lastIndexOf('|')) }),
};

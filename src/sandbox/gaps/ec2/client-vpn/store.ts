import { randomBytes } from 'node:crypto';
import type { AuthorizationRule, ClientVpnEndpoint, ClientVpnRoute, TargetNetwork } from '@aws-sdk/client-ec2';
import { hasPassed } from '../../../realism/timing.ts';
import { type GapCall, ServiceError } from '../../gap.ts';

export const refusal = (code: string, message: string) => new ServiceError({ code, message });

export const newId = (prefix: string) => `${prefix}-${randomBytes(9).toString('hex').slice(1)}`;

/** Something on an endpoint. Its state follows from the clock. */
export interface Part<Facts> {
  readonly facts: Facts;
  readonly readyAt: number;
  /** Why it fails instead of becoming ready. */
  readonly failure?: string;
  goneAt?: number;
}

export function phaseOf({ readyAt, failure, goneAt }: Part<unknown>) {
  if (goneAt !== undefined) return hasPassed(goneAt) ? 'gone' : 'going';
  if (!hasPassed(readyAt)) return 'coming';
  return failure === undefined ? 'ready' : 'failed';
}

export const standing = <Each extends Part<unknown>>(parts: readonly Each[]) =>
  parts.filter((part) => phaseOf(part) !== 'gone');

export interface Endpoint extends Part<ClientVpnEndpoint> {
  readonly home: string;
  readonly associations: Part<TargetNetwork & { zone?: string; vpcCidr?: string }>[];
  readonly routes: Part<ClientVpnRoute>[];
  readonly rules: Part<AuthorizationRule>[];
}

type Caller = Pick<GapCall, 'account' | 'region'>;

export const homeOf = async ({ account, region }: Caller) => `${await account()}/${region}`;

export class Endpoints {
  readonly #all: Endpoint[] = [];
  readonly #answers = new Map<string, object>();

  add(endpoint: Endpoint): void {
    this.#all.push(endpoint);
  }

  async of(caller: Caller): Promise<Endpoint[]> {
    const home = await homeOf(caller);
    return standing(this.#all).filter((endpoint) => endpoint.home === home);
  }

  async named(caller: Caller, id: string | undefined): Promise<Endpoint> {
    const found = (await this.of(caller)).find(({ facts }) => facts.ClientVpnEndpointId === id);
    if (found) return found;
    throw refusal('InvalidClientVpnEndpointId.NotFound', `Endpoint ${id} does not exist`);
  }

  async changeable(caller: Caller, id: string | undefined): Promise<Endpoint> {
    const endpoint = await this.named(caller, id);
    if (phaseOf(endpoint) === 'ready') return endpoint;
    throw refusal('IncorrectState', `Endpoint ${id} is not in a state that allows this operation`);
  }

  /** A token gives its first answer for ever, whatever has since become of what it made. */
  async once<Answer extends object>(token: string | undefined, make: () => Promise<Answer>): Promise<Answer> {
    const answer =
      (token === undefined ? undefined : (this.#answers.get(token) as Answer | undefined)) ?? (await make());
    if (token !== undefined) this.#answers.set(token, answer);
    return answer;
  }
}

export function paged<Item>(
  items: readonly Item[],
  { MaxResults = 1000, NextToken = '0' }: { MaxResults?: number; NextToken?: string },
) {
  const end = Number(NextToken) + MaxResults;
  return { page: items.slice(Number(NextToken), end), NextToken: end < items.length ? String(end) : undefined };
}

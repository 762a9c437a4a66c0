// Requests and replies, and the replies that a gateway makes by itself.
import { chunks } from '../../core/collections.ts';
import type { Api } from './description.ts';

/** In order, with repeats, and with names as they were written. */
export type Pairs = readonly (readonly [name: string, value: string])[];

export interface GatewayRequest {
  readonly method: string;
  /** The path and query as sent, with the stage. */
  readonly url: string;
  readonly headers: Pairs;
  readonly body: Buffer;
}

export interface GatewayReply {
  readonly status: number;
  readonly headers: Pairs;
  readonly body: Buffer;
  /** For the developer: why the gateway answered in the function's place. */
  readonly reason?: string;
}

/** From Node's `rawHeaders`. */
export const pairsOf = (raw: readonly string[]): Pairs =>
  chunks(raw, 2).map(([name = '', value = '']) => [name, value]);

export const valuesOf = (headers: Pairs, name: string) =>
  headers.filter(([other]) => other.toLowerCase() === name.toLowerCase()).map(([, value]) => value);

export const headerOf = (headers: Pairs, name: string) => valuesOf(headers, name).at(-1);

export function jsonReply(status: number, message: string | null, reason?: string): GatewayReply {
  const body = Buffer.from(JSON.stringify({ message }));
  return { status, headers: [['Content-Type', 'application/json']], body, reason };
}

type Answer = readonly [status: number, message: string | null];

const FAILURES = {
  noStage: { rest: [403, 'Forbidden'], http: [404, 'Not Found'] },
  noRoute: { rest: [403, 'Missing Authentication Token'], http: [404, 'Not Found'] },
  tooLarge: { rest: [413, 'Request Too Long'], http: [413, 'Request Entity Too Large'] },
  unauthorized: { rest: [401, 'Unauthorized'], http: [401, 'Unauthorized'] },
  denied: { rest: [403, 'User is not authorized to access this resource'], http: [403, 'Forbidden'] },
  badAuthorizer: { rest: [500, null], http: [500, 'Internal Server Error'] },
  notInvoked: { rest: [500, 'Internal server error'], http: [500, 'Internal Server Error'] },
  badFunction: {
    rest: [502, 'Internal server error'],
    http: [500, 'Internal Server Error'],
    url: [502, 'Internal Server Error'],
  },
  timedOut: { rest: [504, 'Endpoint request timed out'], http: [504, 'Gateway Timeout'] },
} as const;

/** Ends a request as API Gateway would. The message is the reason. */
export class Failure extends Error {
  override readonly name = 'Failure';

  constructor(
    private readonly kind: keyof typeof FAILURES,
    reason: string,
  ) {
    super(reason);
  }

  replyOf(api: Api): GatewayReply {
    const answers: { http: Answer } & Partial<Record<Api['kind'], Answer>> = FAILURES[this.kind];
    const [status, message] = answers[api.kind] ?? answers.http;
    return jsonReply(status, message, this.message);
  }
}

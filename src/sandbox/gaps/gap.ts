import { ServiceError } from '../api/refusal.ts';
import type { Fields } from '../api/shape.ts';

export { ServiceError };

/**
 * A call as a gap fix sees it: in the SDK's terms, whatever the protocol, and already checked against the API model.
 * Give it the SDK's own types, as in `GapCall<CreateQueueRequest, CreateQueueResult>`.
 */
export interface GapCall<Input = Fields, Output = Fields> {
  readonly operation: string;
  readonly region: string;
  readonly input: Input;
  /** The sandbox's own address, as the caller reached it. */
  readonly endpoint: string;
  readonly accessKey: string;
  /** Passes the call on, with another input if one is given. Throws a ServiceError if it is refused. */
  forward(this: void, input?: Input): Promise<Output>;
  /** Makes another call as the same caller, straight to moto: no fix sees it. Throws a ServiceError if it is refused. */
  moto<Result = Fields>(this: void, operation: string, input: object, service?: string): Promise<Result>;
  /** The caller's account. */
  account(this: void): Promise<string>;
}

/** Returns the operation's output, or throws a ServiceError. */
export type GapFix = (call: GapCall<never, never>) => object | Promise<object>;

/**
 * Makes a service's fixes, by operation name; `*` gets the operations that have none of their own. It runs once per
 * sandbox and again on reset, so its local variables are the sandbox's memory, shared by all regions and accounts.
 */
export type Gaps = () => Readonly<Record<string, GapFix>>;

/** What `call` gives, or undefined if it is refused with one of these codes. */
export async function unlessRefused<T>(call: Promise<T>, ...codes: string[]): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (error instanceof ServiceError && codes.includes(error.code)) return undefined;
    throw error;
  }
}

/** Makes a function that runs work for one key at a time, for steps that AWS takes atomically and moto does not. */
export function oneAtATime() {
  const tails = new Map<string, Promise<unknown>>();
  return <T>(key: string, work: () => Promise<T>): Promise<T> => {
    const result = (tails.get(key) ?? Promise.resolve()).then(work);
    const forget = () => tails.get(key) === tail && tails.delete(key);
    const tail: Promise<unknown> = result.then(forget, forget);
    tails.set(key, tail);
    return result;
  };
}

import type { AwsCredentialIdentityProvider } from '@smithy/types';

export interface ClientSettings {
  readonly region: string;
  readonly credentials: AwsCredentialIdentityProvider;
  readonly profile?: string;
  readonly endpoint?: string;
  readonly maxAttempts: number;
  readonly requestHandler: object;
}

export interface SdkClient {
  send(command: never): Promise<unknown>;
  destroy(): void;
}

export interface Request {
  readonly operation: string;
  readonly input: Readonly<Record<string, unknown>>;
  readonly writes: boolean;
}

/** A quota. Calls with the same `pool` share it. */
export interface RateLimit {
  readonly pool: string;
  readonly perSecond: number;
  /** How many calls may go at once after a quiet spell. Default: one second's worth. */
  readonly burst?: number;
}

/** An error that passes. Codes are shared by transient and final faults, so every given part must match. */
export type TransientError = {
  readonly operation?: RegExp;
  readonly code: string;
  readonly message?: RegExp;
} & (
  | { /** Transient only while an IAM write that the call depends on is recent. */ readonly cause: 'iam' }
  | {
      readonly cause: 'busy';
      /** Completes "waiting for ...". */
      readonly waitingFor: string;
      /** The error is final after this many milliseconds. */
      readonly lastsAtMost: number;
    }
);

/** What crowfly knows about calling one AWS service. */
export interface Service {
  readonly name: string;
  /** One set of quotas serves every region. */
  readonly global?: boolean;
  /** `customEndpoint` is set when calls go somewhere other than AWS's own hosts. */
  createClient(settings: ClientSettings, customEndpoint: boolean): SdkClient;
  /** The error codes that mean "no such thing". */
  readonly notFound: readonly string[];
  readonly transient?: readonly TransientError[];
  /** Operations that are certain to fail while their role is too new, so that a success measures IAM's lag. */
  readonly checksRole?: RegExp;
  rateLimit?(request: Request): RateLimit | undefined;
  /** Names what a write locks, where AWS refuses overlapping writes. */
  locks?(request: Request): string | undefined;
}

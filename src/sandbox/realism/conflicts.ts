import { setTimeout as sleep } from 'node:timers/promises';
import { own } from '../../core/json.ts';
import { refuse, type Refusal } from '../api/refusal.ts';
import type { Stage } from '../front/pipeline.ts';
import { functionNameIn } from './functions.ts';
import type { Timing } from './timing.ts';

export const A_WRITE_TAKES = 200;

interface Exclusive {
  /** The member that names what is written to. */
  readonly member: string;
  readonly nameIn?: (value: string) => string;
  /** Every write that has the member, unless given. */
  readonly operations?: RegExp;
  readonly refusal: Refusal;
}

const API_IS_BUSY: Refusal = {
  status: 409,
  code: 'ConflictException',
  message: 'Unable to complete operation due to concurrent modification. Please try again later.',
};

const EXCLUSIVE: Readonly<Record<string, Exclusive>> = {
  apigateway: { member: 'restApiId', refusal: API_IS_BUSY },
  apigatewayv2: { member: 'ApiId', refusal: API_IS_BUSY },
  ec2: {
    member: 'ClientVpnEndpointId',
    refusal: {
      code: 'ConcurrentMutationLimitExceeded',
      message: 'Cannot initiate another change for this endpoint at this time. Please try again later.',
    },
  },
  lambda: {
    member: 'FunctionName',
    nameIn: functionNameIn,
    operations: /^((Add|Remove)Permission|UpdateFunction(Code|Configuration)|PublishVersion)$/,
    refusal: {
      status: 409,
      code: 'ResourceConflictException',
      message: 'The function could not be updated due to a concurrent update operation.',
    },
  },
  s3: {
    member: 'Bucket',
    operations: /Bucket|PublicAccessBlock|ObjectLockConfiguration/,
    refusal: {
      status: 409,
      code: 'OperationAborted',
      message: 'A conflicting conditional operation is currently in progress against this resource. Please try again.',
    },
  },
};

/** Refuses a write to something that another call is still writing to. */
export function conflicts(timing: Timing): Stage {
  const busy = new Set<string>();
  return async (call, forward) => {
    const rule = call.writes ? own(EXCLUSIVE, call.service) : undefined;
    const target = rule && call.input[rule.member];
    if (!rule || typeof target !== 'string' || rule.operations?.test(call.operation) === false) return forward();

    const key = [call.service, call.region, rule.nameIn?.(target) ?? target].join(' ');
    if (busy.has(key)) return refuse(call, rule.refusal);
    busy.add(key);
    try {
      await sleep(A_WRITE_TAKES * timing.scale);
      return await forward();
    } finally {
      busy.delete(key);
    }
  };
}

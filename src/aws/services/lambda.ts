import { LambdaClient } from '@aws-sdk/client-lambda';
import { MINUTE } from '../../core/clock.ts';
import type { Service } from '../service.ts';

const FUNCTION_REFERENCE = /^(?:(?:arn:[^:]*:lambda:[^:]*:)?(\d{12}):function:)?([^:]+)(?::([^:]+))?$/;

/** Reads a name, a partial ARN or an ARN, each with or without a version or alias. Undefined for anything else. */
export function parseFunction(reference: string) {
  const [, account, name, qualifier] = FUNCTION_REFERENCE.exec(reference) ?? [];
  return name === undefined ? undefined : { account, name, qualifier };
}

const ROLE_NOT_USABLE = [
  /The role defined for the function cannot be assumed by Lambda/,
  /execution role does not have permissions/,
  /KMS key is invalid for CreateGrant/,
  /Cannot access stream|Please ensure the role can perform/,
  /The provided principal was invalid/,
];

export const lambda: Service = {
  name: 'Lambda',
  createClient: (settings) => new LambdaClient(settings),
  notFound: ['ResourceNotFoundException', 'ProvisionedConcurrencyConfigNotFoundException'],
  transient: [
    ...ROLE_NOT_USABLE.map((message) => ({ code: 'InvalidParameterValueException', message, cause: 'iam' as const })),
    {
      code: 'ResourceConflictException',
      message: /currently in the following state: '?Pending/,
      cause: 'busy',
      waitingFor: 'the function to become active',
      lastsAtMost: 15 * MINUTE,
    },
    {
      code: 'ResourceConflictException',
      message: /An update is in progress|concurrent update operation/,
      cause: 'busy',
      waitingFor: 'another change to the function',
      lastsAtMost: 15 * MINUTE,
    },
    {
      operation: /^(Update|Delete)EventSourceMapping$/,
      code: 'ResourceInUseException',
      cause: 'busy',
      waitingFor: 'another change to the event source mapping',
      lastsAtMost: 15 * MINUTE,
    },
  ],
  checksRole: /^CreateFunction$/,
  rateLimit({ operation }) {
    if (operation.startsWith('Invoke')) return undefined;
    if (operation === 'GetFunction') return { pool: operation, perSecond: 100 };
    return { pool: operation === 'GetPolicy' ? operation : 'control plane', perSecond: 15, burst: 30 };
  },
  locks({ operation, input }) {
    // These name a function without changing it.
    if (/^Invoke|EventSourceMapping$/.test(operation)) return undefined;
    const reference = input.FunctionName ?? input.Resource;
    return typeof reference === 'string' ? parseFunction(reference)?.name : undefined;
  },
};

/** A synchronous invocation is silent for as long as the function runs, which can be 15 minutes. */
export const lambdaInvocation: Service = {
  ...lambda,
  name: 'Lambda runtime',
  createClient: (settings) =>
    new LambdaClient({ ...settings, requestHandler: { ...settings.requestHandler, socketTimeout: 16 * MINUTE } }),
};

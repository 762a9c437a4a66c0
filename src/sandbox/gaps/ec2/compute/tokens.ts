import { isDeepStrictEqual } from 'node:util';
import { type GapCall, type Gaps, oneAtATime, ServiceError } from '../../gap.ts';

const IDEMPOTENT = [
  'RunInstances',
  'CreateLaunchTemplate',
  'CreateLaunchTemplateVersion',
  'CreateVpcEndpoint',
  'CreateFlowLogs',
  'CreateNetworkAcl',
];

/** moto ignores client tokens. */
export const tokenGaps: Gaps = () => {
  const answered = new Map<string, { input: object; output: object }>();
  const inTurn = oneAtATime();

  function once({ operation, region, input, forward }: GapCall<{ ClientToken?: string }, object>) {
    if (input.ClientToken === undefined) return forward();
    const key = `${region}/${operation}/${input.ClientToken}`;
    return inTurn(key, async () => {
      const first = answered.get(key) ?? { input, output: await forward() };
      answered.set(key, first);
      if (isDeepStrictEqual(first.input, input)) return first.output;
      const message = 'The client token was used with other parameters';
      throw new ServiceError({ code: 'IdempotentParameterMismatch', message });
    });
  }

  return Object.fromEntries(IDEMPOTENT.map((operation) => [operation, once]));
};

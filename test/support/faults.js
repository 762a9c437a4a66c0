// An unreliable AWS: a seeded share of crowfly's calls is throttled, answered 5xx, or cut off after taking effect.
import { createHash } from 'node:crypto';
import { dropConnection, refuse } from './sandbox.js';

const THROTTLING = {
  ec2: { status: 503, code: 'RequestLimitExceeded' },
  s3: { status: 503, code: 'SlowDown' },
  lambda: { status: 429, code: 'TooManyRequestsException' },
};

const FAULTS = {
  throttled: (call) => refuse(call, THROTTLING[call.service] ?? { code: 'ThrottlingException' }),
  unavailable: (call) => refuse(call, { status: 503, code: 'ServiceUnavailable' }),
  'failed after its effect': (call, forward) =>
    forward().then(() => refuse(call, { status: 500, code: 'InternalError' })),
  'cut off after its effect': (_, forward) => forward().then(dropConnection),
};

export const FAULT_NAMES = Object.keys(FAULTS);

/** A function has its role's key, and answers a custom resource at a signed URL. */
const isByCrowfly = ({ accessKey, request }, sandbox) =>
  accessKey === sandbox.env.AWS_ACCESS_KEY_ID && request.headers.authorization !== undefined;

/** Runs `work` with `share` of the calls disturbed. Gives its result, with the `faults` that it met. */
export async function withFaults(sandbox, { seed, share }, work) {
  const counts = new Map();
  const faults = [];
  const remove = sandbox.intercept((call, forward) => {
    if (!isByCrowfly(call, sandbox)) return forward();
    // Drawn for each operation apart, so that the order of concurrent calls matters little.
    const name = `${call.service} ${call.operation}`;
    counts.set(name, (counts.get(name) ?? 0) + 1);
    const draw = createHash('sha256')
      .update(`${seed} ${name} ${counts.get(name)}`)
      .digest();
    if (draw.readUInt32BE() / 2 ** 32 >= share) return forward();
    const fault = FAULT_NAMES[draw[4] % FAULT_NAMES.length];
    faults.push(fault);
    return FAULTS[fault](call, forward);
  });
  return { ...(await work().finally(remove)), faults };
}

import { describe, expect, test } from 'vitest';
import { AwsError } from '../../src/aws/aws-error.ts';
import { IamPropagation } from '../../src/aws/iam-propagation.ts';
import { Retries } from '../../src/aws/retries.ts';
import { fakeClock } from './clock.js';

const service = {
  name: 'Things',
  notFound: ['NoSuchThing'],
  transient: [
    { code: 'Invalid', message: /role/, cause: 'iam' },
    { operation: /^Update/, code: 'Conflict', cause: 'busy', waitingFor: 'the thing', lastsAtMost: 30_000 },
  ],
};

const answered = (name, statusCode = 400, message = 'no') =>
  Object.assign(new Error(message), { name, $response: { statusCode } });
const cutOff = (code) => Object.assign(new Error('no answer'), { code });
const badRole = answered('Invalid', 400, 'the role cannot be assumed');

/** Makes one call until `fails(now)` is false or Retries gives up. Returns the times of its attempts. */
async function attempts(
  { clock, iam },
  cause,
  fails,
  { operation = 'UpdateThing', rateLimit, takes = 20, ...context } = {},
) {
  const retries = new Retries(
    { clock, iam },
    { ...service, rateLimit },
    { operation, writes: !operation.startsWith('Get') },
    context,
  );
  const error = new AwsError(service.name, operation, cause);
  for (const times = []; ;) {
    const sentAt = clock.now();
    times.push(clock.elapsed());
    retries.sending(sentAt);
    await clock.sleep(fails(sentAt) ? 20 : takes);
    if (!fails(sentAt)) return (retries.succeeded(sentAt), times);
    const [{ reason }] = await Promise.allSettled([retries.pause(error, sentAt)]);
    if (reason) return (expect(reason).toBe(error), times);
  }
}

function newConnection() {
  const clock = fakeClock();
  return { clock, iam: new IamPropagation(clock) };
}

const history = (iamWrites, createdAt = 0) => ({ iamWrites: () => iamWrites, lastCreatedAt: () => createdAt });

function hopeless(cause, { iamAge, createdAge, ...context } = {}) {
  const connection = newConnection();
  const now = connection.clock.now();
  const past = history(iamAge === undefined ? [] : [now - iamAge], createdAge === undefined ? 0 : now - createdAge);
  return connection.clock.run(attempts(connection, cause, () => true, { ...context, history: past }));
}

describe('a call that keeps failing', () => {
  test.for([
    ['a refusal', 1, answered('Invalid'), { iamAge: 0 }],
    ['a server error', 8, answered('InternalError', 500)],
    ['a create that is cut off', 1, cutOff('ECONNRESET'), { writeAtMostOnce: true }],
    ["a create's read that is cut off", 8, cutOff('ECONNRESET'), { writeAtMostOnce: true, operation: 'GetThing' }],
    ['a create that cannot connect', 4, cutOff('ECONNREFUSED'), { writeAtMostOnce: true }],
    ['a conflict on another operation', 1, answered('Conflict'), { operation: 'CreateThing' }],
    ['an IAM error with no IAM write', 1, badRole],
    ['an IAM error long after the write', 1, badRole, { iamAge: 61_000 }],
    ['the absence of something old', 1, answered('NoSuchThing', 404), { createdAge: 16_000 }],
    ['throttling of an optional call', 1, answered('Throttling'), { noRetries: true }],
  ])('%s is sent %i time(s)', async ([, count, cause, context]) => {
    expect(await hopeless(cause, context)).toHaveLength(count);
  });

  test.for([
    ['throttling', 300_000, answered('Throttling'), { writeAtMostOnce: true }],
    ['a conflict', 30_000, answered('Conflict')],
    ['an IAM error after a write', 50_000, badRole, { iamAge: 10_000 }],
    ['the absence of something new', 15_000, answered('NoSuchThing', 404), { createdAge: 0 }],
  ])('%s is tried for %i ms', async ([, limit, cause, context]) => {
    const times = await hopeless(cause, context);
    expect(times.at(-2)).toBeLessThan(limit);
    expect(times.at(-1)).toBeGreaterThanOrEqual(limit);
  });
});

describe("waiting out IAM's lag", () => {
  test.for([
    [2500, 1100],
    [8000, 200],
    [11_500, 200],
    [20_000, 1100],
  ])('fifty calls notice a lag of %i ms within %i ms', async ([lag, lateness]) => {
    const connection = newConnection();
    const { clock } = connection;
    const calls = Array.from({ length: 50 }, async (_, i) => {
      await clock.sleep(i * 50);
      const writtenAt = clock.now();
      const lagging = (sentAt) => sentAt < writtenAt + lag;
      const times = await attempts(connection, badRole, lagging, { history: history([writtenAt]) });
      return times.map((time) => time - i * 50);
    });
    const ages = await clock.run(Promise.all(calls));
    for (const times of ages) expect(times.at(-1)).toBeGreaterThanOrEqual(lag);
    expect(Math.max(...ages.map((times) => times.at(-1)))).toBeLessThanOrEqual(lag + lateness);
    // They take turns: each on its own would send at least one call a second.
    expect(ages.flat().length).toBeLessThan(50 * (1 + lag / 1000));
  });

  test('probes keep within a small quota, and the others follow one that is not refused', async () => {
    const connection = newConnection();
    const writtenAt = connection.clock.now();
    const options = { history: history([writtenAt]), rateLimit: () => ({ perSecond: 2 }), takes: 3000 };
    const launch = () => attempts(connection, badRole, (sentAt) => sentAt < writtenAt + 9200, options);
    const all = await connection.clock.run(Promise.all([launch(), launch(), launch()]));
    expect(all.flat().filter((time) => time >= 7000 && time < 9000).length).toBeLessThanOrEqual(4);
    const accepted = all.map((times) => times.at(-1));
    expect(Math.max(...accepted) - Math.min(...accepted)).toBeLessThan(300);
  });

  test('stops when the work is cancelled', async () => {
    const { clock, iam } = newConnection();
    const stop = new AbortController();
    const wait = () => iam.pause({ spacing: 0 }, [clock.now()], clock.now(), stop.signal);
    await wait();
    const second = wait();
    stop.abort('stopped');
    await expect(second).rejects.toBe('stopped');
  });
});

import { tolerating } from '../../aws/aws-error.ts';
import type { Aws } from '../../aws/aws.ts';
import { SECOND } from '../../core/clock.ts';

/** Runs `work`, which reads an ETag and writes with it, again whenever that ETag turns out to be old. */
export async function withCurrentETag<T>(aws: Aws, work: () => Promise<T>): Promise<T> {
  const wait = { waitingFor: 'CloudFront to show its latest change', expected: SECOND };
  const attempt = async () => ({ result: await work() });
  return (await aws.until(wait, () => tolerating(attempt(), 'PreconditionFailed'))).result;
}

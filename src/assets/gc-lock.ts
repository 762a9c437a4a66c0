// `gc` takes this lock and then reads the stacks' leases. A deploy takes its lease and then reads this lock. So at
// least one of them sees the other, and an asset that a deploy has found present is not deleted under it.
import { randomUUID } from 'node:crypto';
import { DeleteObjectCommand, GetObjectCommand, PutObjectCommand } from '@aws-sdk/client-s3';
import * as v from 'valibot';
import { AwsError } from '../aws/aws-error.ts';
import type { Aws } from '../aws/aws.ts';
import { makingBucket } from '../aws/own-bucket.ts';
import { s3 } from '../aws/services/s3.ts';
import { SECOND } from '../core/clock.ts';
import { CrowflyError } from '../core/errors.ts';
import { assetBucketOf } from './notes.ts';

const Key = 'gc/lock';
const LENGTH = 30 * SECOND;
const RENEW_AFTER = 5 * SECOND;
/** For calls in flight, and for clocks that disagree. */
const MARGIN = 10 * SECOND;

const LOCK = v.pipe(v.string(), v.parseJson(), v.object({ id: v.string(), expiresAt: v.number() }));

async function readLock(aws: Aws, account: string) {
  const found = await aws.sendIfExists(s3, new GetObjectCommand({ ...assetBucketOf(aws, account), Key }));
  if (!found) return undefined;
  const parsed = v.safeParse(LOCK, await found.Body?.transformToString());
  const lock = parsed.success ? parsed.output : undefined;
  return { version: found.ETag, id: lock?.id, isHeld: aws.clock.now() < (lock?.expiresAt ?? 0) };
}

/** Returns once no `gc` is deleting in the region. */
export async function outwaitGc(aws: Aws, account: string): Promise<void> {
  const isFree = async () => !(await readLock(aws, account))?.isHeld;
  if (!(await isFree())) await aws.until({ waitingFor: 'crowfly gc to finish', expected: 5 * SECOND }, isFree);
}

const lockedOut = (summary: string) => new CrowflyError({ code: 'locked', summary, next: 'run gc again.' });

export class GcLock {
  readonly #id = randomUUID();
  readonly #released = new AbortController();
  #version: string | undefined;
  #expiresAt = 0;
  #renewing: Promise<void> | undefined;

  private constructor(
    private readonly aws: Aws,
    private readonly account: string,
  ) {}

  static async take(aws: Aws, account: string): Promise<GcLock> {
    const lock = new GcLock(aws, account);
    const standing = await readLock(aws, account);
    if (standing?.isHeld) throw lockedOut(`another gc is at work in ${aws.region}`);
    lock.#version = standing?.version;
    await makingBucket(aws, assetBucketOf(aws, account), () => lock.#write());
    lock.#renewing = lock.#renew().catch(() => {});
    return lock;
  }

  /** A lock that has lapsed is never renewed, since a deploy may have passed it. */
  confirm(): void {
    if (this.aws.clock.now() >= this.#expiresAt - MARGIN) throw lockedOut('gc lost its lock on the assets');
  }

  /** If this fails, the lock runs out by itself. */
  async release(): Promise<void> {
    this.#released.abort();
    await this.#renewing;
    const remove = new DeleteObjectCommand({ ...assetBucketOf(this.aws, this.account), Key, IfMatch: this.#version });
    await this.aws.send(s3, remove).catch(() => {});
  }

  async #renew(): Promise<void> {
    for (;;) {
      await this.aws.clock.sleep(RENEW_AFTER, this.#released.signal);
      this.confirm();
      await this.#write();
    }
  }

  async #write(): Promise<void> {
    const { aws, account } = this;
    const expiresAt = aws.clock.now() + LENGTH;
    const condition = this.#version === undefined ? { IfNoneMatch: '*' } : { IfMatch: this.#version };
    const Body = JSON.stringify({ id: this.#id, expiresAt });
    const put = new PutObjectCommand({ ...assetBucketOf(aws, account), Key, Body, ...condition });
    try {
      this.#version = (await aws.send(s3, put)).ETag;
    } catch (error) {
      if (!(error instanceof AwsError && error.status === 412)) throw error;
      // A write whose reply was lost makes its own repeat conflict.
      const standing = await readLock(aws, account);
      if (standing?.id !== this.#id) throw lockedOut(`another gc is at work in ${aws.region}`);
      this.#version = standing.version;
    }
    this.#expiresAt = expiresAt;
  }
}

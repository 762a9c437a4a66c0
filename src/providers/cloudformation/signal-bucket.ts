// Every signal is a PUT to its handle's one URL, so only a bucket that keeps versions can count them.
import {
  DeleteObjectCommand,
  GetObjectCommand,
  ListObjectsV2Command,
  ListObjectVersionsCommand,
  PutObjectCommand,
  type S3Client,
} from '@aws-sdk/client-s3';
import { getSignedUrl } from '@aws-sdk/s3-request-presigner';
import type { Aws } from '../../aws/aws.ts';
import { keepVersions, makingBucket, type OwnBucket } from '../../aws/own-bucket.ts';
import { present } from '../../aws/present.ts';
import { s3, s3Presigning } from '../../aws/services/s3.ts';
import { allFinished } from '../../core/collections.ts';
import type { Context } from '../provider.ts';

/** The longest that S3 allows, in seconds. */
const URL_LIFE = 7 * 24 * 3600;

export class SignalBucket {
  readonly #aws: Aws;
  readonly #bucket: OwnBucket;

  constructor({ aws, environment: { account, region } }: Context) {
    // All of this is safe to repeat.
    this.#aws = aws.with({ writeAtMostOnce: false });
    this.#bucket = { Bucket: `crowfly-signals-${account}-${region}`, ExpectedBucketOwner: account };
  }

  /** Leaves an empty object. */
  async mark(Key: string): Promise<void> {
    const [aws, bucket] = [this.#aws, this.#bucket];
    await aws.exclusively(bucket.Bucket, async () => {
      const { VersionId } = await makingBucket(aws, bucket, () =>
        aws.send(s3, new PutObjectCommand({ ...bucket, Key, Body: '', ContentLength: 0 })),
      );
      if (!VersionId || VersionId === 'null') await keepVersions(aws, bucket);
    });
  }

  async get(Key: string, VersionId?: string): Promise<{ text: string; writtenAt: number } | undefined> {
    const found = await this.#aws.sendIfExists(s3, new GetObjectCommand({ ...this.#bucket, Key, VersionId }));
    if (!found) return undefined;
    const writtenAt = present(found.LastModified, "the object's date").getTime();
    return { text: await present(found.Body, 'a body').transformToString(), writtenAt };
  }

  /** Senders have only the URL, so nothing but the host may be signed. */
  url(Key: string, signingDate: Date): Promise<string> {
    const put = new PutObjectCommand({ Bucket: this.#bucket.Bucket, Key });
    return getSignedUrl(this.#aws.client(s3Presigning) as S3Client, put, { expiresIn: URL_LIFE, signingDate });
  }

  /** The key that one of this bucket's URLs is for. */
  keyOf(url: string): string | undefined {
    return url.includes(this.#bucket.Bucket) ? /\/(handles\/[\w-]+)\?/.exec(url)?.[1] : undefined;
  }

  /** Oldest first. */
  async versions(Key: string): Promise<string[]> {
    const versions = await this.#aws.all(
      s3,
      (VersionIdMarker) =>
        new ListObjectVersionsCommand({
          ...this.#bucket,
          Prefix: Key,
          KeyMarker: VersionIdMarker && Key,
          VersionIdMarker,
        }),
      (page) => [page.Versions, page.IsTruncated ? page.NextVersionIdMarker : undefined],
    );
    return versions.flatMap(({ VersionId }) => VersionId ?? []).reverse();
  }

  async keys(Prefix: string): Promise<string[]> {
    const objects = await this.#aws.all(
      s3,
      (ContinuationToken) => new ListObjectsV2Command({ ...this.#bucket, Prefix, ContinuationToken }),
      (page) => [page.Contents, page.NextContinuationToken],
    );
    return objects.flatMap(({ Key }) => Key ?? []);
  }

  async erase(Key: string): Promise<void> {
    const erase = (VersionId: string) =>
      this.#aws.sendIfExists(s3, new DeleteObjectCommand({ ...this.#bucket, Key, VersionId }));
    await allFinished((await this.versions(Key)).map(erase));
  }
}

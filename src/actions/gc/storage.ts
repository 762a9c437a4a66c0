// Lists and deletes what is in crowfly's asset storage. Only a name that is a content hash counts as an asset.
import { BatchDeleteImageCommand, DescribeImagesCommand } from '@aws-sdk/client-ecr';
import { DeleteObjectsCommand, ListObjectsV2Command } from '@aws-sdk/client-s3';
import { imageRepository } from '../../assets/destinations.ts';
import { assetBucketOf } from '../../assets/notes.ts';
import type { Aws } from '../../aws/aws.ts';
import { explainDenial } from '../../aws/own-bucket.ts';
import { ecr } from '../../aws/services/ecr.ts';
import { s3 } from '../../aws/services/s3.ts';
import type { UnusedAsset } from './types.ts';

export interface StoredAsset extends Omit<UnusedAsset, 'status'> {
  /** An object's key, or an image's tag. */
  readonly key: string;
  /** A state that has any of these uses it. */
  readonly hashes: readonly string[];
}

const FILE = /^([\da-f]{64})(\.[^/]+)?$/;
const TAG = /^[\da-f]{64}$/;

const repositoryOf = ({ region }: Aws, account: string) => ({
  registryId: account,
  repositoryName: imageRepository({ account, region }),
});

async function files(aws: Aws, account: string): Promise<StoredAsset[]> {
  const bucket = assetBucketOf(aws, account);
  const objects = await aws
    .all(
      s3,
      (ContinuationToken) => new ListObjectsV2Command({ ...bucket, Delimiter: '/', ContinuationToken }),
      (page) => [page.Contents, page.NextContinuationToken],
    )
    .catch((error: unknown) => Promise.reject(explainDenial(error, bucket)));
  return objects.flatMap(({ Key: key = '', Size: bytes = 0, LastModified }) => {
    const hash = FILE.exec(key)?.[1];
    if (!hash || !LastModified) return [];
    const address = `${bucket.Bucket}/${key}`;
    return { kind: 'file' as const, key, hashes: [hash], address, bytes, touchedAt: LastModified.getTime() };
  });
}

async function images(aws: Aws, account: string): Promise<StoredAsset[]> {
  const repository = repositoryOf(aws, account);
  const details = await aws.all(
    ecr,
    (nextToken) => new DescribeImagesCommand({ ...repository, nextToken }),
    (page) => [page.imageDetails, page.nextToken],
  );
  return details.flatMap(({ imageTags = [], imageDigest = '', imagePushedAt, ...image }) => {
    if (!imagePushedAt) return [];
    const touchedAt = Math.max(imagePushedAt.getTime(), image.lastRecordedPullTime?.getTime() ?? 0);
    const facts = { kind: 'image' as const, bytes: image.imageSizeInBytes ?? 0, touchedAt };
    const digest = imageDigest.replace('sha256:', '');
    return imageTags
      .filter((tag) => TAG.test(tag))
      .map((key) => ({ ...facts, key, hashes: [key, digest], address: `${repository.repositoryName}:${key}` }));
  });
}

export async function storedAssets(aws: Aws, account: string): Promise<StoredAsset[]> {
  return (await Promise.all([files(aws, account), images(aws, account)])).flat();
}

export const DELETED_AT_ONCE = { file: 1000, image: 100 };

/** Gives AWS's reason for each key that it did not delete. An image goes with its last tag. */
export async function deleteAssets(aws: Aws, account: string, kind: StoredAsset['kind'], keys: readonly string[]) {
  if (kind === 'file') {
    const Delete = { Objects: keys.map((Key) => ({ Key })), Quiet: true };
    const { Errors = [] } = await aws.send(s3, new DeleteObjectsCommand({ ...assetBucketOf(aws, account), Delete }));
    return new Map(Errors.map(({ Key, Code, Message }) => [Key, `${Message ?? Code}`]));
  }
  const imageIds = keys.map((imageTag) => ({ imageTag }));
  const remove = new BatchDeleteImageCommand({ ...repositoryOf(aws, account), imageIds });
  const { failures = [] } = await aws.send(ecr, remove);
  return new Map(
    failures
      .filter(({ failureCode }) => failureCode !== 'ImageNotFound')
      .map(({ imageId, failureCode, failureReason }) => [imageId?.imageTag, `${failureReason ?? failureCode}`]),
  );
}

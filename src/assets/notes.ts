// Empty objects in the asset bucket, which tell `gc` what it cannot learn from the state that it reads.
import { ListObjectsV2Command, PutObjectCommand } from '@aws-sdk/client-s3';
import type { Aws } from '../aws/aws.ts';
import { assetBucket, makingBucket, type OwnBucket } from '../aws/own-bucket.ts';
import { s3 } from '../aws/services/s3.ts';
import { allFinished, unique } from '../core/collections.ts';
import { latestProperties, type ResourceRecord } from '../core/stack-state.ts';
import { type Asset, isInOwnStorage } from './destinations.ts';
import { hashesIn, withBase64Decoded } from './hashes.ts';

/** `kept`: the hash of an asset that something outside crowfly uses. `state-buckets`: one whose stacks publish here. */
type Folder = 'kept' | 'state-buckets';

export const assetBucketOf = ({ region }: Aws, account: string): OwnBucket => ({
  Bucket: assetBucket({ account, region }),
  ExpectedBucketOwner: account,
});

export async function leaveNote(aws: Aws, account: string, folder: Folder, name: string): Promise<void> {
  const bucket = assetBucketOf(aws, account);
  const note = { ...bucket, Key: `gc/${folder}/${name}`, Body: '', ContentLength: 0 };
  await makingBucket(aws, bucket, () => aws.send(s3, new PutObjectCommand(note)));
}

export async function notesIn(aws: Aws, account: string, folder: Folder): Promise<string[]> {
  const Prefix = `gc/${folder}/`;
  const objects = await aws.all(
    s3,
    (ContinuationToken) => new ListObjectsV2Command({ ...assetBucketOf(aws, account), Prefix, ContinuationToken }),
    (page) => [page.Contents, page.NextContinuationToken],
  );
  return objects.map(({ Key = '' }) => Key.slice(Prefix.length));
}

export async function keepAssets(aws: Aws, assets: readonly Asset[]): Promise<void> {
  const keep = ({ region, account, key }: Asset) =>
    unique(hashesIn(key)).map((hash) => leaveNote(aws.inRegion(region), account, 'kept', hash));
  await allFinished(assets.filter(isInOwnStorage).flatMap(keep));
}

/** Keeps `gc` from the assets of resources that no state will speak for. */
export async function keepAssetsOf(aws: Aws, account: string, records: readonly ResourceRecord[]): Promise<void> {
  const storage = new RegExp(`crowfly-(?:assets|images)-${account}-([a-z]+(?:-[a-z]+)+-\\d+)`, 'g');
  const notes = records.flatMap((record) => {
    const text = withBase64Decoded(JSON.stringify(latestProperties(record)));
    return [...text.matchAll(storage)].flatMap(([, region]) => hashesIn(text).map((hash) => `${region} ${hash}`));
  });
  await allFinished(
    unique(notes).map((note) => {
      const [region = '', hash = ''] = note.split(' ');
      return leaveNote(aws.inRegion(region), account, 'kept', hash);
    }),
  );
}

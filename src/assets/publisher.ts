import { HeadObjectCommand, PutObjectCommand, type PutObjectCommandInput } from '@aws-sdk/client-s3';
import { isAwsError } from '../aws/aws-error.ts';
import type { Aws } from '../aws/aws.ts';
import { assetBucket, createBucket, explainDenial } from '../aws/own-bucket.ts';
import { s3 } from '../aws/services/s3.ts';
import { SILENT } from '../aws/silent-logger.ts';
import { entryOf } from '../core/collections.ts';
import { CrowflyError } from '../core/errors.ts';
import type { PlacedFile } from './destinations.ts';
import { packageAsset, type PackagingOptions } from './package.ts';

/** Without a logger, the SDK tells the console that it cannot send a stream again. We can, and do. */
function quietUpload(input: PutObjectCommandInput): PutObjectCommand {
  const command = new PutObjectCommand(input);
  command.middlewareStack.add((next, context) => {
    context.logger = SILENT;
    return next;
  });
  return command;
}

const noBucket = ({ bucket }: PlacedFile) =>
  new CrowflyError({
    code: 'no-asset-bucket',
    summary: `the asset bucket ${bucket} does not exist`,
    next: "create it, or correct fileAssetsBucketName in the stack's synthesizer.",
  });

/** Uploads files under their content hashes, making crowfly's bucket on first use. */
export class Publisher {
  readonly #newBuckets = new Map<string, Promise<void>>();

  constructor(private readonly options: PackagingOptions) {}

  /** Says false if the file was already there. */
  async publish(caller: Aws, asset: PlacedFile): Promise<boolean> {
    const aws = caller.inRegion(asset.region);
    const bucket = { Bucket: asset.bucket, ExpectedBucketOwner: asset.account };
    try {
      if (await aws.sendIfExists(s3, new HeadObjectCommand({ ...bucket, Key: asset.key }))) return false;
      const file = await packageAsset(asset, this.options);
      const object = { ...bucket, Key: asset.key, ContentType: file.contentType, ContentLength: file.size };
      const upload = () => aws.send(s3, () => quietUpload({ ...object, Body: file.body() }));
      await upload()
        .catch(async (error: unknown) => {
          if (!isAwsError(error, 'NoSuchBucket')) throw error;
          if (asset.bucket !== assetBucket(asset)) throw noBucket(asset);
          await entryOf(this.#newBuckets, asset.bucket, () => createBucket(aws, bucket));
          await upload();
        })
        .finally(() => file.dispose());
      return true;
    } catch (error) {
      throw explainDenial(error, bucket);
    }
  }
}

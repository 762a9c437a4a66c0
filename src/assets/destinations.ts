// `cdk gc` judges use by CloudFormation's templates, so it would delete live assets from CDK's own storage.
import { assetBucket } from '../aws/own-bucket.ts';
import type { DeclaredAssets, DeclaredImage, FileAsset } from '../core/declared-assets.ts';
import type { Environment } from '../core/environment.ts';

interface Place {
  readonly account: string;
  readonly region: string;
  /** An object's key, or an image's tag. */
  readonly key: string;
}

/** A file, and one place where it must be. */
export interface PlacedFile extends Omit<FileAsset, 'destinations'>, Place {
  readonly kind: 'file';
  readonly bucket: string;
}

export interface ImageAsset extends Omit<DeclaredImage, 'destinations'>, Place {
  readonly kind: 'image';
  readonly repository: string;
}

export type Asset = PlacedFile | ImageAsset;

export const imageRepository = ({ account, region }: Pick<Environment, 'account' | 'region'>) =>
  `crowfly-images-${account}-${region}`;

export const addressOf = (asset: Asset) =>
  asset.kind === 'file' ? `${asset.bucket}/${asset.key}` : `${asset.repository}:${asset.key}`;

export const isInOwnStorage = (asset: Asset) =>
  asset.kind === 'file' ? asset.bucket === assetBucket(asset) : asset.repository === imageRepository(asset);

function substitute(text: string, { account, region, partition }: Environment): string {
  return text
    .replaceAll('${AWS::AccountId}', account)
    .replaceAll('${AWS::Region}', region)
    .replaceAll('${AWS::Partition}', partition);
}

/**
 * Rewrites a template's text so that it names the storage where assets really are. The stack's own assets do not
 * decide this: CDK hands the location of another stack's asset over as plain text. Storage with a name of the user's
 * choosing is theirs, and is used as it is.
 */
export function assetRedirect({ account }: Environment): (text: string) => string {
  const bootstrapName = new RegExp(
    `(?<!-)cdk-[\\w-]{1,10}?-(container-)?assets-${account}-([a-z]+(?:-[a-z]+)+-\\d+)(?![\\w-])`,
    'g',
  );
  const ownName = (_: string, images: string | undefined, region: string) =>
    (images ? imageRepository : assetBucket)({ account, region });
  return (text) => text.replace(bootstrapName, ownName);
}

/** `assetRedirect` for a template that CloudFormation is to evaluate, in which the names may still hold placeholders. */
export function templateRedirect(environment: Environment): (text: string) => string {
  const redirect = assetRedirect(environment);
  const storageName = /(?<!-)cdk-(?:[\w-]|\$\{AWS::(?:AccountId|Region)\})+/g;
  return (text) =>
    text.replace(storageName, (written) => {
      const name = substitute(written, environment);
      return redirect(name) === name ? written : redirect(name);
    });
}

export function assetsOf({ fileAssets, imageAssets }: DeclaredAssets, environment: Environment): Asset[] {
  const redirect = assetRedirect(environment);
  const store = (name: string) => redirect(substitute(name, environment));
  const place = (key: string, region = environment.region): Place => ({
    account: environment.account,
    region: substitute(region, environment),
    key: substitute(key, environment),
  });
  return [
    ...fileAssets.flatMap(({ destinations, ...file }) =>
      destinations.map(({ bucket, key, region }) => ({
        kind: 'file' as const,
        ...file,
        ...place(key, region),
        bucket: store(bucket),
      })),
    ),
    ...imageAssets.flatMap(({ destinations, ...image }) =>
      destinations.map(({ repository, tag, region }) => ({
        kind: 'image' as const,
        ...image,
        ...place(tag, region),
        repository: store(repository),
      })),
    ),
  ];
}

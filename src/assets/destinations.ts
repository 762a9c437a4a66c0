// `cdk gc` judges use by CloudFormation's templates, so it would delete live assets from CDK's own bucket.
import { unique } from '../core/collections.ts';
import type { Environment } from '../core/environment.ts';
import type { AssetToPackage } from './package.ts';

interface DeclaredAsset extends AssetToPackage {
  readonly id: string;
  readonly destinations: readonly { readonly bucket: string; readonly key: string; readonly region?: string }[];
}

/** A file, and one place where it must be. */
export interface Asset extends AssetToPackage {
  readonly id: string;
  readonly account: string;
  readonly region: string;
  readonly bucket: string;
  readonly key: string;
}

export const assetBucket = ({ account, region }: Pick<Environment, 'account' | 'region'>) =>
  `crowfly-assets-${account}-${region}`;

export const addressOf = ({ bucket, key }: Asset) => `${bucket}/${key}`;

function substitute(text: string, { account, region, partition }: Environment): string {
  return text
    .replaceAll('${AWS::AccountId}', account)
    .replaceAll('${AWS::Region}', region)
    .replaceAll('${AWS::Partition}', partition);
}

/** A bucket with a name of the user's choosing is theirs, and is used as it is. */
function isBootstrapBucket(bucket: string, { account, region }: Environment): boolean {
  return new RegExp(`^cdk-[\\w-]{1,10}-assets-${account}-${region}$`).test(bucket);
}

export function assetsOf(declared: readonly DeclaredAsset[], environment: Environment): Asset[] {
  return declared.flatMap(({ id, displayName, source, destinations }) =>
    destinations.map((destination) => {
      const [named, key] = [substitute(destination.bucket, environment), substitute(destination.key, environment)];
      const region = substitute(destination.region ?? environment.region, environment);
      const bucket = isBootstrapBucket(named, environment) ? assetBucket(environment) : named;
      return { id, displayName, source, account: environment.account, region, bucket, key };
    }),
  );
}

/** Rewrites a template's text so that it names the bucket where its assets really are. */
export function assetRedirect(declared: readonly DeclaredAsset[], environment: Environment): (text: string) => string {
  const named = declared.flatMap(({ destinations }) =>
    destinations.map(({ bucket }) => substitute(bucket, environment)),
  );
  const redirected = unique(named).filter((bucket) => isBootstrapBucket(bucket, environment));
  return (text) =>
    redirected.reduce((rewritten, bucket) => rewritten.replaceAll(bucket, assetBucket(environment)), text);
}

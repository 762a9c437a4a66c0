// `cdk gc` judges use by CloudFormation's templates, so it would delete live assets from CDK's own bucket.
import { assetBucket } from '../aws/own-bucket.ts';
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

export const addressOf = ({ bucket, key }: Asset) => `${bucket}/${key}`;

function substitute(text: string, { account, region, partition }: Environment): string {
  return text
    .replaceAll('${AWS::AccountId}', account)
    .replaceAll('${AWS::Region}', region)
    .replaceAll('${AWS::Partition}', partition);
}

/** A bucket with a name of the user's choosing is theirs, and is used as it is. */
function redirectIn(account: string): (text: string) => string {
  const bootstrapBucket = new RegExp(
    `(?<!-)cdk-[\\w-]{1,10}-assets-${account}-([a-z]+(?:-[a-z]+)+-\\d+)(?![\\w-])`,
    'g',
  );
  return (text) => text.replace(bootstrapBucket, (_, region: string) => assetBucket({ account, region }));
}

export function assetsOf(declared: readonly DeclaredAsset[], environment: Environment): Asset[] {
  const { account } = environment;
  const redirect = redirectIn(account);
  return declared.flatMap(({ id, displayName, source, destinations }) =>
    destinations.map((destination) => {
      const bucket = redirect(substitute(destination.bucket, environment));
      const region = substitute(destination.region ?? environment.region, environment);
      return { id, displayName, source, account, region, bucket, key: substitute(destination.key, environment) };
    }),
  );
}

/**
 * Rewrites a template's text so that it names the buckets where assets really are. The stack's own assets do not
 * decide this: CDK hands the location of another stack's asset over as plain text.
 */
export const assetRedirect = ({ account }: Environment) => redirectIn(account);

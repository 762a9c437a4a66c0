import { assetBucket, bucketExists, createBucket, explainDenial } from '../aws/own-bucket.ts';
import { allFinished, unique } from '../core/collections.ts';
import { CrowflyError } from '../core/errors.ts';
import { type Command, runCommand } from './command.ts';
import type { BootstrapOptions } from './options.ts';
import type { Storage } from './results.ts';
import { wrongAccount } from './stacks.ts';

function regionOf(environment: string, account: string): string {
  const [, wanted, region] = /^(?:aws:\/\/)?(\d{12})\/([a-z]+(?:-[a-z]+)+-\d+)$/.exec(environment) ?? [];
  if (wanted === undefined || region === undefined) {
    const next = `write it as aws://${account}/<region>.`;
    throw new CrowflyError({ code: 'bad-environment', summary: `"${environment}" is not an environment`, next });
  }
  if (wanted !== account) throw new CrowflyError(wrongAccount(environment, wanted, account));
  return region;
}

async function assetStorage({ access }: Command, account: string, region: string): Promise<Storage> {
  const bucket = { Bucket: assetBucket({ account, region }), ExpectedBucketOwner: account };
  try {
    const created = !(await bucketExists(access.aws(region), bucket));
    if (created) await createBucket(access.aws(region), bucket);
    return { purpose: 'assets', bucket: bucket.Bucket, created };
  } catch (error) {
    throw explainDenial(error, bucket);
  }
}

/** Makes the account's state bucket and each region's asset bucket. Safe to repeat. */
export function bootstrap(options: BootstrapOptions = {}): Promise<Storage[]> {
  return runCommand(options, async (command) => {
    const store = await command.stateStore();
    const named = unique((options.environments ?? []).map((environment) => regionOf(environment, store.account)));
    const regions = named.length > 0 ? named : [command.access.region];
    const state = store.bootstrap().then((created): Storage => ({ purpose: 'state', bucket: store.bucket, created }));
    return allFinished([state, ...regions.map((region) => assetStorage(command, store.account, region))]);
  });
}

import { readFile, stat } from 'node:fs/promises';
import type { Asset } from '../../assets/destinations.ts';
import type { Aws } from '../../aws/aws.ts';
import { decodeText } from '../../core/decode-text.ts';
import { CrowflyError, messageOf } from '../../core/errors.ts';
import type { Json } from '../../core/json.ts';
import { checkSize } from '../../core/size-limits.ts';
import { parseTemplate } from '../../template/parse.ts';
import { s3LocationOf } from './s3-url.ts';

async function readAsset(path: string): Promise<string> {
  try {
    checkSize('template', (await stat(path)).size, path);
    return decodeText(await readFile(path), path);
  } catch (error) {
    if (error instanceof CrowflyError) throw error;
    const summary = `the template ${path} cannot be read`;
    throw new CrowflyError({
      code: 'unreadable-template',
      summary,
      detail: messageOf(error),
      next: 'synthesize the app again.',
    });
  }
}

/** The template at a URL: from the assembly if it is one of `assets`, which need not be published yet, else from S3. */
export async function readDocument(aws: Aws, assets: readonly Asset[], url: string): Promise<Json> {
  const location = s3LocationOf(url);
  if (!location) {
    // The query may hold a signature.
    const summary = `${JSON.stringify(url.split('?')[0])} is not the URL of an object in S3`;
    throw new CrowflyError({ code: 'bad-template-url', summary, next: 'put the file in S3, or make it an asset.' });
  }
  const { bucket, key } = location;
  for (const asset of assets) {
    if (asset.kind !== 'file' || asset.bucket !== bucket || asset.key !== key || asset.source.packaging !== 'file')
      continue;
    return parseTemplate(await readAsset(asset.source.path), asset.source.path);
  }
  const { download } = await import('./download.ts');
  return parseTemplate(await download(aws, location), `s3://${bucket}/${key}`);
}

import { buffer } from 'node:stream/consumers';
import type { PutFileEntry } from '@aws-sdk/client-codecommit';
import { fromBufferPromise } from 'yauzl';
import type { Aws } from '../../aws/aws.ts';
import { CrowflyError, messageOf } from '../../core/errors.ts';
import type { Repository_S3 } from '../../schema/generated/aws-codecommit.ts';
import { download } from '../parts/s3-file.ts';

export type ArchivedFile = PutFileEntry & { fileContent: Buffer };

const MODE = { type: 0o170000, symlink: 0o120000, executable: 0o100 };

function fileModeOf(unixMode: number) {
  if ((unixMode & MODE.type) === MODE.symlink) return 'SYMLINK';
  return unixMode & MODE.executable ? 'EXECUTABLE' : 'NORMAL';
}

async function unzip(archive: Buffer): Promise<ArchivedFile[]> {
  const zip = await fromBufferPromise(archive);
  const files: ArchivedFile[] = [];
  for await (const entry of zip.eachEntry()) {
    if (entry.fileName.endsWith('/')) continue;
    const fileContent = await buffer(await zip.openReadStreamPromise(entry));
    files.push({ filePath: entry.fileName, fileMode: fileModeOf(entry.externalFileAttributes >>> 16), fileContent });
  }
  return files;
}

/** The files of a zip in S3, in its own order. */
export async function filesIn(aws: Aws, { Bucket, Key, ObjectVersion }: Repository_S3): Promise<ArchivedFile[]> {
  const archive = await download(aws, { Bucket, Key, VersionId: ObjectVersion });
  return unzip(archive).catch((cause: unknown) => {
    const summary = `s3://${Bucket}/${Key} cannot be read as a zip file`;
    const next = 'point Code at a zip file, or use Code.fromDirectory.';
    throw new CrowflyError({ code: 'invalid-archive', summary, detail: messageOf(cause), next }, { cause });
  });
}

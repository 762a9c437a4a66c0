import { buffer } from 'node:stream/consumers';
import { S3 } from '@aws-sdk/client-s3';
import { ZipFile } from 'yazl';
import { uniqueName } from '../support/aws.js';

/** Puts archives, each a map from path to text or `{ text, mode }`, in a new bucket, and gives its name. */
export async function uploadZips(sandbox, archives) {
  const Bucket = uniqueName('zips');
  await sandbox.client(S3).createBucket({ Bucket });
  for (const [Key, files] of Object.entries(archives)) {
    const zip = new ZipFile();
    for (const [path, file] of Object.entries(files))
      zip.addBuffer(Buffer.from(file.text ?? file), path, { mode: file.mode });
    zip.end();
    await sandbox.client(S3).putObject({ Bucket, Key, Body: await buffer(zip.outputStream) });
  }
  return Bucket;
}

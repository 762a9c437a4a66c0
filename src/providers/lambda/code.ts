// A template's `Code`, as the API takes it. In a template `ZipFile` is source text; in the API it is an archive.
import { buffer } from 'node:stream/consumers';
import { CrowflyError } from '../../core/errors.ts';
import type { Function as LambdaFunction } from '../../schema/generated/aws-lambda.ts';
import { NODE_RESPONDER, PYTHON_RESPONDER } from './cfn-response.ts';

function inlineFiles(source: string, runtime: string | undefined): Record<string, string> {
  if (runtime?.startsWith('nodejs')) {
    // It is required both as './cfn-response' and as 'cfn-response'.
    const responder = { 'cfn-response.js': NODE_RESPONDER, 'node_modules/cfn-response/index.js': NODE_RESPONDER };
    return { 'index.js': source, ...(source.includes('cfn-response') && responder) };
  }
  if (runtime?.startsWith('python')) {
    return { 'index.py': source, ...(source.includes('cfnresponse') && { 'cfnresponse.py': PYTHON_RESPONDER }) };
  }
  throw new CrowflyError({
    code: 'inline-code-runtime',
    summary: `inline code needs a Node.js or Python runtime, and the function has ${runtime ?? 'none'}`,
    next: 'change the runtime, or package the code with Code.fromAsset.',
  });
}

/** The same files give the same bytes, and so the same CodeSha256, at any time and in any time zone. */
async function zip(files: Record<string, string>): Promise<Uint8Array> {
  const { ZipFile } = await import('yazl');
  const archive = new ZipFile();
  const options = { mode: 0o100644, mtime: new Date(2000, 0, 1), forceDosTimestamp: true };
  for (const [path, content] of Object.entries(files)) archive.addBuffer(Buffer.from(content), path, options);
  archive.end();
  return buffer(archive.outputStream);
}

export async function packagedCode({ Code: { ZipFile, ...location }, Runtime }: LambdaFunction) {
  return { ...location, ZipFile: ZipFile === undefined ? undefined : await zip(inlineFiles(ZipFile, Runtime)) };
}

import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { StackArtifact } from './stack-artifact.ts';
import type { ValidationJob } from './validation-worker.ts';

/**
 * Runs the project's own aws-cdk-lib over finished templates, which spares a second run of the app. False is no verdict:
 * the library may be out of reach, as in a Python app, and only the app knows all that it has acknowledged.
 */
export async function haveNoErrors(
  stacks: readonly StackArtifact[],
  libraryVersion: string,
  { cwd, signal }: { readonly cwd: string; readonly signal: AbortSignal },
): Promise<boolean> {
  const stackTemplates = stacks.map(({ path, templateFile, account, region }) => ({
    stackConstructPath: path,
    templatePath: templateFile,
    accountId: account,
    region,
  }));
  const job: ValidationJob = { cwd, libraryVersion, stackTemplates };
  const worker = new Worker(new URL('./validation-worker.js', import.meta.url), { workerData: job });
  try {
    const [passed] = (await once(worker, 'message', { signal })) as [boolean];
    return passed;
  } catch {
    signal.throwIfAborted();
    return false;
  } finally {
    await worker.terminate();
  }
}

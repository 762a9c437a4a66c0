import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CrowflyError } from '../core/errors.ts';
import type { AppFunction } from '../core/local-code.ts';
import type { FunctionHost, Invocable } from './definition.ts';
import { layOut } from './files.ts';
import { canRun } from './launch.ts';
import { LocalFunction } from './local-function.ts';

async function start(declared: AppFunction, host: FunctionHost, folder: string): Promise<Invocable> {
  const { package: contents, name, path, arn } = declared;
  if (contents.kind === 'image' || !canRun(contents.runtime)) {
    const summary = 'only Node.js and Python functions can run locally';
    throw new CrowflyError({ code: 'local-runtime', summary, at: path, next: 'use one of those runtimes.' });
  }
  const definition = {
    ...declared,
    ...contents,
    ...(await layOut(contents, folder, path)),
    version: '$LATEST',
    logGroup: `/aws/lambda/${name}`,
    env: { ...declared.env, ...host.processVariables },
  };
  const running = new LocalFunction(definition, host);
  return { invoke: (call) => running.invoke({ invokedArn: arn, ...call }), stop: () => running.stop() };
}

/** Makes a function of the app invocable. The caller must `stop` it. */
export async function prepareFunction(declared: AppFunction, host: FunctionHost): Promise<Invocable> {
  const folder = await mkdtemp(join(tmpdir(), 'crowfly-code-'));
  const remove = () => rm(folder, { recursive: true, force: true, maxRetries: 3 });
  try {
    const running = await start(declared, host, folder);
    return { invoke: (call) => running.invoke(call), stop: () => running.stop().finally(remove) };
  } catch (error) {
    await remove();
    throw error;
  }
}

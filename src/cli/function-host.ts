import { resolve } from 'node:path';
import type { FunctionHost } from '../local/definition.ts';
import { findProgram, isProgram } from '../sandbox/moto/programs.ts';
import type { Context } from './command.ts';

function findPython(env: NodeJS.ProcessEnv): string | undefined {
  const named = env.CROWFLY_PYTHON;
  if (named) return isProgram(named) ? resolve(named) : findProgram(named, env);
  return findProgram('python3', env) ?? findProgram('python', env);
}

/** Gives `use` what `prepareFunction` needs. With `sandbox`, a function's calls to AWS's hosts go there too. */
export async function withFunctionHost<T>(
  { sandbox }: { readonly sandbox?: boolean },
  { common: { endpoint, signal }, env, notice }: Context,
  use: (host: FunctionHost) => Promise<T>,
): Promise<T> {
  const python = findPython(env);
  const host = { python, project: process.cwd(), env, signal, notice };
  if (!sandbox || !endpoint) return use(host);
  const { openGateway, REDIRECTS, redirectVariables } = await import('../sandbox/gaps/lambda/invocation/gateway.ts');
  const gateway = await openGateway(endpoint);
  try {
    return await use({ ...host, preload: REDIRECTS, processVariables: redirectVariables(endpoint, gateway) });
  } finally {
    await gateway.close();
  }
}

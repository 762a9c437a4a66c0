import type { FunctionHost } from '../local/definition.ts';
import type { Context } from './command.ts';

/** Gives `use` what `prepareFunction` needs. With `sandbox`, a function's calls to AWS's hosts go there too. */
export async function withFunctionHost<T>(
  { sandbox }: { readonly sandbox?: boolean },
  { common: { endpoint, signal }, env, notice }: Context,
  use: (host: FunctionHost) => Promise<T>,
): Promise<T> {
  const python = env.CROWFLY_PYTHON || (process.platform === 'win32' ? 'python' : 'python3');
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

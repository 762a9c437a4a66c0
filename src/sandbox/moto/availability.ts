import { installedInterpreters } from './installations.ts';
import { INSTALLERS } from './installers.ts';
import { findProgram } from './programs.ts';

/** Whether a start would find moto, or a tool to install it with. Runs nothing. */
export async function motoAvailability(env: NodeJS.ProcessEnv): Promise<'installed' | 'installable' | 'missing'> {
  if (findProgram('moto_server', env) || (await installedInterpreters(env)).length > 0) return 'installed';
  return INSTALLERS.some(({ programs }) => programs.some((name) => findProgram(name, env))) ? 'installable' : 'missing';
}

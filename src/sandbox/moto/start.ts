import { interpretersOf } from './interpreters.ts';
import { launchMoto, type Moto } from './process.ts';
import { findProgram } from './programs.ts';

export interface MotoOptions {
  readonly env: NodeJS.ProcessEnv;
}

export async function startMoto({ env }: MotoOptions): Promise<Moto> {
  const program = findProgram('moto_server', env);
  const [python] = program ? await interpretersOf(program, env) : [];
  if (!python) throw new Error('moto_server is not on PATH');
  return launchMoto(python, env);
}

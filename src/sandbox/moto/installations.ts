import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rm, stat, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { cacheDirectory } from '../../core/cache-directory.ts';
import { HOUR } from '../../core/clock.ts';
import { withoutAws } from '../environment.ts';
import { downloadsIn, INSTALLERS, type Installer } from './installers.ts';
import { launchMoto, type LaunchOptions, type Moto } from './process.ts';
import { runProgram } from './programs.ts';

// A Python environment cannot be moved into place. Each attempt gets a folder of its own instead, which counts once
// it holds this marker. So installs need no lock, and one that was interrupted is never used.
const MARKER = 'complete';
const ABANDONED_AFTER = 24 * HOUR;

const rootOf = (env: NodeJS.ProcessEnv) => resolve(cacheDirectory(env), 'moto');
const prefixOf = ({ name, version }: Installer) => `${version}-${name}-`;
const isComplete = (folder: string) => existsSync(join(folder, MARKER));
const remove = (folder: string) => rm(folder, { recursive: true, force: true, maxRetries: 3 });

/** The interpreters of the finished installations in the user's cache. */
export async function installedInterpreters(env: NodeJS.ProcessEnv): Promise<string[]> {
  const root = rootOf(env);
  const names = existsSync(root) ? await readdir(root) : [];
  return INSTALLERS.flatMap((installer) =>
    names
      .filter((name) => name.startsWith(prefixOf(installer)) && isComplete(join(root, name)))
      .map((name) => installer.python(join(root, name))),
  );
}

/** Installs moto with the tool at `program` and starts it. A failure leaves nothing behind. */
export async function installMoto(installer: Installer, program: string, options: LaunchOptions): Promise<Moto> {
  const root = rootOf(options.env);
  await mkdir(root, { recursive: true });
  await removeAbandoned(root);
  const folder = await mkdtemp(join(root, prefixOf(installer)));
  let moto: Moto | undefined;
  try {
    for (const [command, ...args] of installer.commands(program, folder)) {
      await runProgram(command, args, { env: withoutAws(options.env), signal: options.signal });
    }
    await remove(downloadsIn(folder));
    moto = await launchMoto(installer.python(folder), options);
    await writeFile(join(folder, MARKER), '');
    return moto;
  } catch (error) {
    await moto?.stop();
    await remove(folder);
    throw error;
  }
}

async function removeAbandoned(root: string) {
  for (const name of await readdir(root)) {
    const folder = join(root, name);
    const status = await stat(folder).catch(() => undefined);
    if (status && !isComplete(folder) && Date.now() - status.mtimeMs > ABANDONED_AFTER) await remove(folder);
  }
}

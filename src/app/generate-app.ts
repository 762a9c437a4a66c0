// Has the cdk CLI write an app for a template.
import { existsSync, realpathSync } from 'node:fs';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { CrowflyError, messageOf } from '../core/errors.ts';
import type { Json } from '../core/json.ts';
import { runProgram, type ShellOptions } from './shell.ts';

/** A program and its first arguments. */
type Cdk = readonly [string, ...string[]];

interface Order {
  readonly stackName: string;
  readonly language: string;
  /** The app goes in a folder of the stack's name, in this one. */
  readonly parent: string;
  readonly template: Json;
}

const SCRIPT = join('node_modules', 'aws-cdk', 'bin', 'cdk');

const upwardsFrom = (folder: string): string[] =>
  dirname(folder) === folder ? [folder] : [folder, ...upwardsFrom(dirname(folder))];

/** The project's own, else the one on the PATH. npm's shims for Windows need a shell, so the script beside them is used. */
export function findCdk(cwd: string, env: NodeJS.ProcessEnv): Cdk {
  const path = (env.PATH ?? env.Path ?? '')
    .split(delimiter)
    .filter(Boolean)
    .map((folder) => resolve(cwd, folder));
  for (const folder of [...upwardsFrom(cwd), ...path]) {
    const [script, program] = [join(folder, SCRIPT), join(folder, 'cdk')];
    if (existsSync(script)) return [process.execPath, realpathSync(script)];
    if (process.platform !== 'win32' && path.includes(folder) && existsSync(program)) return [program];
  }
  throw new CrowflyError({
    code: 'cdk-missing',
    summary: 'the cdk CLI, which generates the app, is not in node_modules or on the PATH',
    next: 'install it: npm install --global aws-cdk',
  });
}

/** `cdk migrate` writes this file last. */
export const isGenerated = (directory: string) => existsSync(join(directory, 'migrate.json'));

/** The app's folder must not exist. A failure leaves none. */
export async function generateApp([program, ...first]: Cdk, order: Order, options: ShellOptions): Promise<void> {
  const { stackName, language, parent, template } = order;
  const directory = join(parent, stackName);
  const scratch = await mkdtemp(join(tmpdir(), 'crowfly-migrate-'));
  try {
    const file = join(scratch, 'template.json');
    await writeFile(file, JSON.stringify(template));
    const flags = ['--stack-name', stackName, '--language', language, '--from-path', file, '--output-path', parent];
    const { code, signal } = await runProgram(program, [...first, 'migrate', ...flags], options);
    if (code !== 0) throw new Error(signal ? `It was ended by ${signal}.` : `It exited with code ${code}.`);
    if (!isGenerated(directory)) throw new Error(`It left no app in ${directory}.`);
  } catch (error) {
    await rm(directory, { recursive: true, force: true });
    options.signal?.throwIfAborted();
    throw new CrowflyError({
      code: 'generation-failed',
      summary: '`cdk migrate` did not generate an app',
      detail: messageOf(error),
      next: "fix what its output reports. The stack is still CloudFormation's.",
    });
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

import { mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, inject } from 'vitest';
import { CrowflyError } from '../../src/core/errors.ts';

export const root = fileURLToPath(new URL('../..', import.meta.url));

const scratch = inject('scratch');

/** A new directory, with an awkward name, that holds `files`. Anything but text and bytes is written as JSON. */
export function directoryWith(files = {}) {
  const directory = mkdtempSync(join(scratch, "it's a $project "));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    const raw = typeof content === 'string' || Buffer.isBuffer(content);
    writeFileSync(join(directory, name), raw ? content : JSON.stringify(content));
  }
  return directory;
}

/** The same, where `aws-cdk-lib` can be imported. */
export function projectWith(files) {
  const directory = directoryWith(files);
  symlinkSync(join(root, 'node_modules'), join(directory, 'node_modules'));
  return directory;
}

/** Synthesizes, in this process, the app that `define` fills in. Returns the assembly's directory. */
export async function assemblyOf(define, context = {}) {
  const cdk = await import('aws-cdk-lib/core');
  const app = new cdk.App({
    outdir: directoryWith(),
    builtinCloudFormationValidation: false,
    context: { '@aws-cdk/core:failSynthOnValidationErrors': false, ...context },
  });
  define(app, cdk);
  return app.synth().directory;
}

/** The problems that a promise rejects with, or that a function throws. */
export async function problemsFrom(work) {
  const error = await Promise.resolve()
    .then(() => (typeof work === 'function' ? work() : work))
    .then(
      () => undefined,
      (thrown) => thrown,
    );
  expect(error).toBeInstanceOf(CrowflyError);
  return error.problems;
}

export const problemFrom = async (work) => (await problemsFrom(work))[0];

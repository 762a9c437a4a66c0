// Runs the app, and again for as long as it asks for context that can be looked up or its assembly falls short.
import type { Assembly, Lookup } from '../app/assembly.ts';
import { refuseMissingContext } from '../app/checks.ts';
import { type Context, mergeContext } from '../app/context.ts';
import { synthesize } from '../app/synthesize.ts';
import type { Access } from '../aws/access.ts';
import { entryOf } from '../core/collections.ts';
import { CrowflyError } from '../core/errors.ts';
import type { Command } from './command.ts';
import { getHeadStart } from './head-start.ts';
import type { AppOptions } from './options.ts';
import { type Purpose, SynthesisPlan, usesTemplates } from './synthesis-plan.ts';

async function defaultsFor(command: Command, purpose: Purpose, plan: SynthesisPlan) {
  const { access, emit } = command;
  emit({ event: 'phase', phase: 'synthesizing' });
  if (purpose === 'synth' || purpose === 'list' || purpose === 'local') {
    const account = await access.account().catch((error: unknown) => {
      if (error instanceof CrowflyError) return undefined;
      throw error;
    });
    return { region: access.region, account };
  }
  const account = await access.account();
  getHeadStart(command, account, plan.likely);
  return { region: access.region, account };
}

async function answer(command: Command, options: AppOptions, missing: readonly Lookup[]): Promise<Context> {
  const { lookUp, saveContext } = await import('../app/lookups.ts');
  const byAccess = new Map<Access, Lookup[]>();
  for (const lookup of missing) {
    command.emit({ event: 'notice', level: 'info', message: `Looking up ${lookup.key}` });
    const { account } = lookup.props;
    // Without credentials of our own for its account, a lookup can still go through CDK's lookup role.
    const access = (typeof account === 'string' && (await command.accessTo(account))) || command.access;
    entryOf(byAccess, access, () => []).push(lookup);
  }
  const found = await Promise.all(
    [...byAccess].map(([access, lookups]) => lookUp(access, lookups, { ...options, ...command })),
  );
  const answers = mergeContext(...found);
  await saveContext(command.cwd, answers);
  return answers;
}

export async function assemble(command: Command, options: AppOptions, purpose: Purpose): Promise<Assembly> {
  const { lookups = true } = options;
  const plan = await SynthesisPlan.guess(command, options, purpose);
  let answers: Context = {};
  for (let round = 1; ; round++) {
    let ran = false;
    const assembly = await synthesize({
      ...options,
      ...command,
      ...(round > 1 && { build: '' }),
      settings: { ...command.settings, context: mergeContext(command.settings.context, answers) },
      ...plan.shortcuts,
      validation: plan.validation,
      defaults: () => {
        ran = true;
        return defaultsFor(command, purpose, plan);
      },
      onOutput: (stream, line) => command.emit({ event: 'app-output', stream, line }),
    });
    const unasked = assembly.missing.filter(({ key }) => !Object.hasOwn(answers, key));
    if (unasked.length > 0 && lookups && ran) {
      answers = { ...answers, ...(await answer(command, options, unasked)) };
      continue;
    }
    // A lookup that failed is an error annotation by now, which stops only the stacks that need it.
    if (usesTemplates(purpose) && (unasked.length > 0 || options.ignoreErrors)) refuseMissingContext(assembly);
    if (!ran) await plan.checkFinished(assembly);
    if (!ran || (await plan.accepts(assembly))) return assembly;
  }
}

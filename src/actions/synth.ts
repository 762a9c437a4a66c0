import { selectStacks } from '../app/select.ts';
import { assemble } from './assemble.ts';
import { runCommand } from './command.ts';
import type { AppOptions } from './options.ts';
import type { SynthResult } from './results.ts';
import { chooseStacks, summaryOf } from './stacks.ts';

/** Runs the app and gives the selected stacks' templates. Needs no credentials. */
export function synth(options: AppOptions = {}): Promise<SynthResult> {
  return runCommand(options, async (command) => {
    const assembly = await assemble(command, options, 'synth');
    const stacks = await chooseStacks(command, assembly, options, 'synth');
    const named = await selectStacks(assembly, { command: 'synth', patterns: options.stacks ?? [], exclusively: true });
    return {
      directory: assembly.directory,
      stacks: stacks.map((stack) => ({ ...summaryOf(stack), template: stack.template, named: named.includes(stack) })),
    };
  });
}

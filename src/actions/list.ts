import { assemble } from './assemble.ts';
import { runCommand } from './command.ts';
import type { AppOptions } from './options.ts';
import type { StackSummary } from './results.ts';
import { chooseStacks, summaryOf } from './stacks.ts';

/** The app's stacks, dependencies first. Needs no credentials. */
export function list(options: AppOptions = {}): Promise<StackSummary[]> {
  return runCommand(options, async (command) => {
    const stacks = await chooseStacks(command, await assemble(command, options, 'list'), options, 'list');
    return stacks.map(summaryOf);
  });
}

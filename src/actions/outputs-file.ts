import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { messageOf } from '../core/errors.ts';
import type { Outcome } from '../core/outcome.ts';

/** Writes the outputs of the stacks that are at the version asked for. Failing to is a failure of the command. */
export async function withOutputsFile(outcome: Outcome, file: string): Promise<Outcome> {
  const current = outcome.stacks.filter(({ status }) => status === 'deployed' || status === 'unchanged');
  if (current.length === 0 && outcome.status !== 'succeeded') return outcome;
  const entries = current
    .filter(({ outputs }) => Object.keys(outputs).length > 0)
    .map(({ stackName, outputs }) => [stackName, outputs]);
  try {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, `${JSON.stringify(Object.fromEntries(entries), null, 2)}\n`);
    return outcome;
  } catch (error) {
    const problem = {
      code: 'outputs-file',
      summary: 'the outputs file cannot be written',
      at: file,
      detail: messageOf(error),
    };
    const failure = outcome.status === 'succeeded' && {
      status: 'failed' as const,
      next: 'correct --outputs-file and deploy again.',
    };
    return { ...outcome, ...failure, problems: [...outcome.problems, problem] };
  }
}

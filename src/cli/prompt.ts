import { createInterface } from 'node:readline';
import { Cancelled } from '../core/errors.ts';
import type { Question } from '../core/events.ts';
import { changesStack } from '../core/plan.ts';
import { bold, dim, paint } from './render/line.ts';
import { securityLines } from './render/plan.ts';
import type { Screen } from './screen.ts';

function wording({ question, plan }: Question): string {
  if (question === 'deploy') return 'Deploy these changes?';
  return `${question === 'rollback' ? 'Roll back' : 'Destroy'} ${
    plan.stacks
      .filter(changesStack)
      .map(({ stack }) => stack)
      .join(', ') || 'these stacks'
  }?`;
}

/** Only a yes approves. */
export async function confirm(
  question: Question,
  input: NodeJS.ReadableStream,
  screen: Screen,
  signal: AbortSignal,
): Promise<boolean> {
  const tables = question.question === 'deploy' ? securityLines(question.securityChanges) : [];
  if (tables.length > 0) screen.print([...tables, []]);
  screen.write(`${paint([[bold(wording(question)), dim(' (y/N)')]], screen.colour).trimEnd()} `);
  // Left in its own line mode, the terminal turns Ctrl-C into the same signal as at any other time.
  const reader = createInterface({ input, terminal: false, signal });
  const answer = await new Promise<string | undefined>((resolve) =>
    reader.once('line', resolve).once('close', resolve),
  );
  reader.close();
  screen.write('\n');
  if (signal.aborted) throw new Cancelled('interrupted at the prompt');
  return /^y(es)?$/i.test(answer?.trim() ?? '');
}

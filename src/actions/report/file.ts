import { access, constants, mkdir, stat, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { CrowflyError, messageOf } from '../../core/errors.ts';
import { isObject } from '../../core/json.ts';
import type { DeployOutcome } from '../../core/outcome.ts';
import type { Command } from '../command.ts';
import { reportPage } from './page.ts';

export type Reported = Pick<DeployOutcome, 'status' | 'problems' | 'timing'> & Partial<Pick<DeployOutcome, 'stacks'>>;

/** Throws unless `path` could be written, once any missing folders were made. Touches nothing. */
async function checkWritable(path: string, asFolder: boolean): Promise<void> {
  const found = await stat(path).catch((error: unknown) => {
    if (!isObject(error) || error.code !== 'ENOENT' || dirname(path) === path) throw error;
  });
  if (!found) return checkWritable(dirname(path), true);
  if (found.isDirectory() !== asFolder) throw new Error(`${path} is ${asFolder ? 'not ' : ''}a folder`);
  await access(path, constants.W_OK);
}

/** Refuses a bad path now, and gives the function that writes the report. By then a failure to is only a warning. */
export async function prepareReport({ cwd, emit }: Command, path: string) {
  const file = resolve(cwd, path);
  try {
    if (/[/\\]$/.test(path)) throw new Error(`${path} names a folder`);
    await checkWritable(file, false);
  } catch (error) {
    throw new CrowflyError({
      code: 'bad-report-file',
      summary: 'the report cannot be written',
      at: file,
      detail: messageOf(error),
      next: 'give --report a file in a folder that you may write to, such as report.html.',
    });
  }
  return async (reported: Reported): Promise<void> => {
    try {
      await mkdir(dirname(file), { recursive: true });
      await writeFile(file, reportPage(reported));
      emit({ event: 'notice', level: 'info', message: `Wrote the report to ${file}` });
    } catch (error) {
      emit({ event: 'notice', level: 'warning', message: `The report was not written: ${messageOf(error)}`, at: file });
    }
  };
}

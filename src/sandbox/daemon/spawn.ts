import { spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import * as v from 'valibot';
import { CrowflyError, type Problem } from '../../core/errors.ts';
import { withoutAws } from '../environment.ts';
import { DaemonMessage } from './control.ts';
import { logFile, makeFolder, sandboxFolder } from './records.ts';

export interface SpawnedDaemon {
  readonly pid: number | undefined;
  /** Resolves when it is settled which daemon is in charge. Rejects if this one fails before that. */
  readonly claimed: Promise<boolean>;
  /** Resolves, with the reason, when the daemon has exited. */
  readonly ended: Promise<CrowflyError>;
  /** Lets this process exit without the daemon. */
  release(): void;
}

export function spawnDaemon(nodeArguments: readonly string[], env: NodeJS.ProcessEnv): SpawnedDaemon {
  const folder = sandboxFolder(env);
  makeFolder(folder);
  const log = openSync(logFile(folder), 'a');
  const child = spawn(process.execPath, nodeArguments, {
    env: withoutAws(env),
    stdio: ['ignore', log, log, 'ipc'],
    detached: true,
    windowsHide: true,
  });
  closeSync(log);

  let problem: Problem = {
    code: 'sandbox-ended',
    summary: 'the sandbox ended while it was starting',
    next: `Unless it was stopped on purpose, see ${logFile(folder)}.`,
  };
  const ended = new Promise<CrowflyError>((resolve) => {
    child.on('error', (cause) => resolve(new CrowflyError({ ...problem, detail: cause.message }, { cause })));
    child.on('close', () => resolve(new CrowflyError(problem)));
  });
  const claimed = new Promise<boolean>((resolve, reject) => {
    child.on('message', (message) => {
      if (!v.is(DaemonMessage, message)) return;
      if ('problem' in message) problem = message.problem;
      else resolve(message.claimed);
    });
    void ended.then(reject);
  });
  return {
    pid: child.pid,
    claimed,
    ended,
    release() {
      if (child.connected) child.disconnect();
      child.unref();
    },
  };
}

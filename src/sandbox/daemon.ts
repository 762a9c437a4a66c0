// The entry point of the detached process that `startSandbox` spawns.
import { tmpdir } from 'node:os';
import { messageOf, problemsOf } from '../core/errors.ts';
import type { DaemonMessage } from './daemon/control.ts';
import { runDaemon } from './daemon/serve.ts';

const log = (text: string) => void process.stderr.write(text);

// The callback swallows the error of a send to a command that has gone.
const tell = (message: DaemonMessage) => void process.send?.(message, undefined, undefined, () => {});

const stopping = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => stopping.abort());

// Version managers choose a Python by the user's folder, so the daemon lets go of it only when moto runs.
const onRunning = () => process.chdir(tmpdir());

runDaemon({ env: process.env, stopping, log, onRunning, onClaim: (claimed) => tell({ claimed }) }).catch(
  (error: unknown) => {
    log(`${messageOf(error)}\n`);
    for (const problem of problemsOf(error)) tell({ problem });
    process.exitCode = 1;
  },
);

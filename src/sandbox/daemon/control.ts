import * as v from 'valibot';
import { SECOND } from '../../core/clock.ts';
import { CrowflyError } from '../../core/errors.ts';
import { exchange } from '../front/transport.ts';
import { hasCode, type DaemonRecord } from './records.ts';

const Problem = v.object({
  code: v.string(),
  summary: v.string(),
  detail: v.optional(v.string()),
  next: v.optional(v.string()),
});

const State = v.variant('phase', [
  v.object({ phase: v.literal('starting'), progress: v.array(v.string()) }),
  v.object({
    phase: v.literal('running'),
    endpoint: v.string(),
    startedAt: v.string(),
    timeScale: v.optional(v.number()),
  }),
  v.object({ phase: v.literal('ended') }),
]);
export type DaemonState = v.InferOutput<typeof State>;

const Report = v.pipe(v.string(), v.parseJson(), v.object({ pid: v.number(), state: State }));

/** What a daemon tells the command that spawned it. `claimed` is false if another daemon is in charge. */
export const DaemonMessage = v.union([v.object({ claimed: v.boolean() }), v.object({ problem: Problem })]);
export type DaemonMessage = v.InferOutput<typeof DaemonMessage>;

/** `stop` is answered once moto and the front are down. */
export type Command = 'status' | 'stop' | `time-scale/${number}`;

export const pathOf = (id: string, command: Command) => `/${id}/${command}`;

/** The scale that a path asks for, if it is that command. */
export function timeScaleIn(id: string, path: string): number | undefined {
  const scale = Number(path.split('/').at(-1));
  return scale >= 0 && path === pathOf(id, `time-scale/${scale}`) ? scale : undefined;
}

const PATIENCE = 30 * SECOND;

/**
 * Sends a command to the daemon of a record, and gives undefined if that daemon is gone. Its pid and its port may
 * both belong to something else by now, so the proof is that it knows the record's random id.
 */
export async function command(record: DaemonRecord, name: Command): Promise<DaemonState | undefined> {
  if (!isAlive(record.pid)) return undefined;
  const request = { method: 'POST', url: pathOf(record.id, name), headers: {}, body: Buffer.alloc(0) };
  const timeout = AbortSignal.timeout(PATIENCE);
  const reply = await exchange(record.controlPort, request, { signal: timeout }).catch(() => undefined);
  if (!reply && timeout.aborted) {
    throw new CrowflyError({
      code: 'sandbox-unresponsive',
      summary: 'the sandbox does not answer',
      next: `If process ${record.pid} is crowfly's sandbox, end it. Then run this again.`,
    });
  }
  const report = v.safeParse(Report, reply?.body.toString());
  return report.success && report.output.pid === record.pid ? report.output.state : undefined;
}

function isAlive(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return hasCode(error, 'EPERM');
  }
}

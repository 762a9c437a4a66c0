import { criticalPath } from '../core/critical-path.ts';
import { Cancelled, CrowflyError, problemsOf } from '../core/errors.ts';
import type { Host } from '../core/events.ts';
import type { DeployOutcome, Outcome } from '../core/outcome.ts';
import type { Timing } from '../core/timing.ts';
import type { Command } from './command.ts';
import type { DeployOptions } from './options.ts';

function timingPrompts({ stopwatch }: Command, host: Host | undefined): Host | undefined {
  const ask = host?.ask?.bind(host);
  if (!ask) return host;
  return { tell: (event) => host?.tell?.(event), ask: (question) => stopwatch.during('prompt', () => ask(question)) };
}

/** Measures one deploy, and writes its report. It must ask its questions through the options that it is handed. */
export async function timed<Options extends DeployOptions>(
  command: Command,
  options: Options,
  deploy: (options: Options) => Promise<Outcome>,
): Promise<DeployOutcome> {
  const { clock, stopwatch, recorders } = command;
  const startedAt = Math.floor(options.startedAt ?? clock.now());
  const writeReport =
    options.report === undefined
      ? undefined
      : await (await import('./report/file.ts')).prepareReport(command, options.report);
  stopwatch.reset();
  recorders.length = 0;
  function measure(): Timing {
    const steps = recorders.flatMap((recorder) => recorder.timing(startedAt) ?? []);
    return { startedAt, ...stopwatch.read(startedAt), steps, criticalPath: criticalPath(steps) };
  }
  try {
    const outcome = await deploy({ ...options, host: timingPrompts(command, options.host) });
    const measured = { ...outcome, timing: measure() };
    await writeReport?.(measured);
    return measured;
  } catch (error) {
    const timing = measure();
    if (error instanceof CrowflyError || error instanceof Cancelled) error.timing = timing;
    await writeReport?.({ status: 'failed', problems: problemsOf(error), timing });
    throw error;
  }
}

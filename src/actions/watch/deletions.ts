import { throwIfAny } from '../../core/errors.ts';
import type { Host } from '../../core/events.ts';
import type { Plan } from '../../core/plan.ts';

/** A plain deploy deletes what has left the app. Here that can be a line commented out and saved, so it takes a yes. */
export async function confirmDataDeletions(host: Host | undefined, plan: Plan): Promise<void> {
  const doomed = plan.stacks
    .flatMap(({ resources }) => resources)
    .filter(({ action, stateful, snapshot, leftover }) => action === 'delete' && stateful && !snapshot && !leftover);
  if (doomed.length === 0 || (await host?.ask?.({ question: 'data-loss', plan, resources: doomed }))) return;
  throwIfAny(
    doomed.map(({ path, type }) => ({
      code: 'data-loss',
      summary: `removing this ${type} would delete its data`,
      at: path,
      next: 'put it back; or stop watching, and remove it with `crowfly deploy`.',
    })),
  );
}

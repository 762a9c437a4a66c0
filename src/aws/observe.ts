// Tells the command's stopwatch, and the step that a call is for, what is being waited for.
import type { Slots } from '../core/slots.ts';
import type { StepSpan } from '../core/timing.ts';
import type { CallContext } from './call-context.ts';
import type { Connection } from './connection.ts';

export async function awaitingAws<T>(
  { stopwatch }: Connection,
  { observer }: CallContext,
  { state, waitingFor }: Pick<StepSpan, 'state' | 'waitingFor'>,
  work: () => Promise<T>,
): Promise<T> {
  const leave = observer?.enter(state, waitingFor);
  const release = stopwatch?.claim('aws');
  try {
    return await work();
  } finally {
    release?.();
    leave?.();
  }
}

/** Runs `work` in one of the slots. The step is blocked for as long as it has to queue. */
export function inTurn<T>(slots: Slots, context: CallContext, waitingFor: string, work: () => Promise<T>): Promise<T> {
  if (!slots.isFull) return slots.run(work, context);
  let leave = context.observer?.enter('blocked', waitingFor);
  function stopQueueing(): void {
    leave?.();
    leave = undefined;
  }
  function admitted(): Promise<T> {
    stopQueueing();
    return work();
  }
  return slots.run(admitted, context).finally(stopQueueing);
}

// Settles the intents that an earlier run, or a failure in this one, left open. It only reads from AWS.
import { allFinished } from '../core/collections.ts';
import { CrowflyError, problemsOf, throwIfAny } from '../core/errors.ts';
import { type CreateIntent, latestProperties, type ResourceRecord } from '../core/stack-state.ts';
import type { OpenStack } from './open-stack.ts';
import { holdersOf } from './ownership.ts';
import { ProviderCalls } from './provider-calls.ts';
import { asJustCreated, install, recordOf } from './records.ts';
import type { Run } from './run.ts';

function placed<T>(run: Run, at: string, work: Promise<T>): Promise<T> {
  return work.catch((error: unknown) => {
    if (error instanceof CrowflyError)
      throwIfAny(problemsOf(error, at).map((problem) => run.secrets.maskProblem(problem)));
    throw error;
  });
}

/** Hands `take` a record for each intent that made something, and closes that intent. */
async function findMade(
  run: Run,
  stack: OpenStack,
  intents: readonly CreateIntent[],
  take: (record: ResourceRecord) => void,
) {
  const aws = stack.aws.with({ signal: run.session.signal, slots: run.slots });
  await allFinished(
    intents.map(async (intent) => {
      const calls = new ProviderCalls(run, stack, intent.type);
      const find = () => placed(run, intent.path, calls.find(aws, intent, { bestEffort: true }));
      let found = await find();
      // Twins that carry no mark, found at the same moment, can both be matched to one resource.
      for (let taken: string | undefined; found && found.id !== taken && calls.provider.identity.by === 'assignment';) {
        if (holdersOf(run, stack, intent.type, found.id).length === 0) break;
        taken = found.id;
        found = await find();
      }
      if (!found || !stack.state.intents.delete(intent)) return;
      take(recordOf(intent, calls.provider, found, run.session.clock.now()));
    }),
  );
}

/** What was made becomes the stack's resource. An intent that made nothing stays open: its call may yet land. */
export function recoverCreates(run: Run, stack: OpenStack, intents = [...stack.state.intents]): Promise<void> {
  return findMade(run, stack, intents, (record) => {
    stack.recovered = true;
    install(stack, record);
  });
}

/** Looks once more for what the intents made, and retires it: the run has made its own, or no longer wants one. */
export function retireLateArrivals(run: Run, stack: OpenStack, intents = [...stack.state.intents]): Promise<void> {
  return findMade(run, stack, intents, (record) => {
    if (holdersOf(run, stack, record.type, record.id).length === 0)
      stack.state.retired.add({ ...record, fate: 'delete' });
  });
}

export async function closeIntents(run: Run, stack: OpenStack): Promise<void> {
  await retireLateArrivals(run, stack);
  stack.state.intents.clear();
}

/** A resource that was being deleted is either gone, or there and perhaps partly taken apart. */
export async function recoverDeletes(run: Run, stack: OpenStack): Promise<void> {
  const aws = stack.aws.with({ signal: run.session.signal, slots: run.slots });
  const doubtful = [...stack.state.resources.values()].filter(({ deleting }) => deleting);
  await allFinished(
    doubtful.map(async (record) => {
      const calls = new ProviderCalls(run, stack, record.type);
      const exists = await placed(run, record.path, calls.exists(aws, record));
      stack.recovered = true;
      if (!exists) return void stack.state.resources.delete(record.logicalId);
      const unfinished = record.attempts ? {} : asJustCreated(calls.provider, latestProperties(record));
      stack.put({ ...record, ...unfinished, deleting: undefined });
    }),
  );
}

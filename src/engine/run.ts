import { allFinished } from '../core/collections.ts';
import { Cancelled, type Problem, problemsOf } from '../core/errors.ts';
import { didYouMean } from '../core/nearest.ts';
import { Slots } from '../core/slots.ts';
import { typesIn } from '../core/stack-state.ts';
import { type Catalog, describeType } from '../plan/inputs.ts';
import type { Provider } from '../providers/provider.ts';
import { loadProviders } from '../providers/registry.ts';
import { loadSchemas } from '../schema/load.ts';
import { describeHolder, isHeld } from '../state/lease.ts';
import { readWhenFree } from '../state/wait-for-lease.ts';
import { OpenStack, type StackTarget } from './open-stack.ts';
import { KnownSecrets } from './secrets/known-secrets.ts';
import type { Session } from './session.ts';

const DEFAULT_CONCURRENCY = 64;

async function loadCatalog(types: readonly string[]): Promise<Catalog<Provider>> {
  const [schemas, providers] = await Promise.all([loadSchemas(types), loadProviders(types)]);
  return { schemas, providers };
}

/** A limit for a type that the run does not have is probably a slip. */
function noteUnusedLimits({ limits, emit }: Session, types: readonly string[]): void {
  const named = Object.keys({ ...limits.resourceTimeout?.byType, ...limits.resourceWarnAfter?.byType });
  for (const type of named.filter((candidate) => !types.includes(candidate))) {
    const message = `A time limit is given for ${type}, but no resource has that type. ${didYouMean(type, types)}`;
    emit({ event: 'notice', level: 'warning', message: message.trim() });
  }
}

/** One attempt at an operation on a set of stacks, from the state that was read at its start. */
export class Run {
  /** Root causes, first one first, with secrets masked. */
  readonly problems: Problem[] = [];
  readonly slots: Slots;
  #steps = 0;

  private constructor(
    readonly session: Session,
    /** Dependencies first. */
    readonly stacks: readonly OpenStack[],
    readonly catalog: Catalog<Provider>,
    readonly secrets: KnownSecrets,
  ) {
    this.slots = new Slots(session.limits.concurrency ?? DEFAULT_CONCURRENCY);
  }

  /** `types` are those of the templates. A run that is to write first waits for any other to finish. */
  static async load(
    session: Session,
    targets: readonly StackTarget[],
    types: readonly string[],
    { writes }: { writes: boolean },
  ) {
    const store = await session.stateStore();
    const secrets = new KnownSecrets();
    const open = async (target: StackTarget) => {
      const stored = await (writes
        ? readWhenFree(store, target.name, { ...session, ...session.limits })
        : store.read(target.name));
      if (stored && isHeld(stored.lease, session.clock.now())) {
        const message = `A ${describeHolder(stored.lease)} is changing this stack`;
        session.emit({ event: 'notice', level: 'warning', message, at: target.name.stack });
      }
      return new OpenStack(session, target, store, stored, secrets);
    };
    // Providers load while the state is on its way.
    const [stacks] = await Promise.all([allFinished(targets.map(open)), loadProviders(types)]);
    const catalog = await loadCatalog([...types, ...stacks.flatMap(({ state }) => typesIn(state))]);
    noteUnusedLimits(session, [...types, ...stacks.flatMap(({ state }) => typesIn(state))]);
    return new Run(session, stacks, catalog, secrets);
  }

  provider(type: string): Provider {
    return describeType(this.catalog, type).provider;
  }

  nextStepKey(): number {
    return ++this.#steps;
  }

  /** Records a failure, unless it is only the echo of another. */
  fail(error: unknown, at: string): Problem | undefined {
    if (error instanceof Cancelled) return undefined;
    const problems = problemsOf(error, at).map((problem) => this.secrets.maskProblem(problem));
    const isNew = ({ summary, at: place }: Problem) =>
      !this.problems.some((seen) => seen.summary === summary && seen.at === place);
    this.problems.push(...problems.filter(isNew));
    return problems[0];
  }

  /** Takes every lease or none. Throws StateConflict if a stack changed since it was read. */
  async lock(stacks: readonly OpenStack[], operation: string): Promise<void> {
    this.session.signal.throwIfAborted();
    try {
      await allFinished(stacks.map(({ journal }) => journal.open(operation)));
    } catch (error) {
      await Promise.allSettled(stacks.map(({ journal }) => journal.close('restore')));
      throw error;
    }
  }

  /** Returns the stacks whose state could not be stored. */
  async unlock(): Promise<Set<OpenStack>> {
    const failed = new Set<OpenStack>();
    const close = (stack: OpenStack) =>
      stack.close().catch((error: unknown) => {
        failed.add(stack);
        this.fail(error, stack.name.stack);
      });
    await Promise.all(this.stacks.map(close));
    return failed;
  }
}

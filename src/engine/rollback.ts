// A rollback needs no template: it is a function of a stack's state now and its state before.
import { allFinished } from '../core/collections.ts';
import { CrowflyError } from '../core/errors.ts';
import { reachable } from '../core/graph.ts';
import { type JsonObject, mapValues, sameJson } from '../core/json.ts';
import { memberLookup } from '../core/nested-stacks.ts';
import {
  fateOnRollback,
  isUnfinished,
  latestProperties,
  type ResourceRecord,
  type RetiredRecord,
  type StackState,
  withoutFate,
} from '../core/stack-state.ts';
import { describeType } from '../plan/inputs.ts';
import { replacementFor } from '../plan/replacement.ts';
import { Activity } from './activity.ts';
import { consumersFirst, forget, removeAll } from './cleanup.ts';
import type { OpenStack } from './open-stack.ts';
import { type Holding, keepersOf } from './ownership.ts';
import { isSame, nameOf, newIntent, propertiesToRestore, withAttempt } from './records.ts';
import { newValues, withNewValues } from './remade.ts';
import { ONE_CALL, ResourceWork } from './resource-work.ts';
import type { Run } from './run.ts';
import { addEdges, milestone, type Task, walk } from './walker.ts';

export interface Baseline {
  readonly resources: ReadonlyMap<string, ResourceRecord>;
  readonly retired: readonly RetiredRecord[];
  readonly retained: readonly ResourceRecord[];
  /** The resources that one of them depended on. */
  dependenciesOf(this: void, logicalId: string): string[];
}

export function baselineOf(state: StackState): Baseline {
  const resources = new Map(state.resources);
  const membersOf = memberLookup(resources.keys());
  const dependenciesOf = (logicalId: string) => membersOf(resources.get(logicalId)?.dependencies ?? []);
  return { resources, retired: [...state.retired], retained: [...state.retained], dependenciesOf };
}

export function differsFrom({ resources, retired, intents }: StackState, baseline: Baseline): boolean {
  const changed = [...resources.values()].some((record) => baseline.resources.get(record.logicalId) !== record);
  return (
    changed ||
    resources.size !== baseline.resources.size ||
    intents.size > 0 ||
    [...retired].some((record) => !baseline.retired.includes(record))
  );
}

/** Takes a resource that the failed deploy brought in out of service. Returns it if it is to be deleted. */
function dismiss(run: Run, stack: OpenStack, record: ResourceRecord, baseline: Baseline): Holding[] {
  const { resources, retired, retained } = stack.state;
  resources.delete(record.logicalId);
  // What was adopted goes back to where it came from.
  const wasRetired = baseline.retired.find((other) => isSame(other, record) && !retired.has(other));
  if (wasRetired) {
    retired.add({ ...record, fate: wasRetired.fate });
    return [];
  }
  if (record.adopted) return [];
  const shared = keepersOf(run, { stack, record, standing: 'retired' }, record.id).some((other) =>
    isSame(other.record, record),
  );
  if (!shared && (fateOnRollback(record) === 'retain' || baseline.retained.some((other) => isSame(other, record)))) {
    retained.add(record);
    stack.left.retained.push(nameOf(record));
    return [];
  }
  const doomed = { ...record, fate: 'delete' as const };
  retired.add(doomed);
  return [{ stack, record: doomed, standing: 'retired' }];
}

/** Points every logical id back at its old resource, with the intent to undo any update. Makes no call. */
function revertRecords(
  run: Run,
  stack: OpenStack,
  baseline: Baseline,
): { doomed: Holding[]; newcomers: ResourceRecord[]; restore: ResourceRecord[] } {
  const { resources, retired } = stack.state;
  const oldCopy = (old: ResourceRecord) =>
    [...retired].find(
      (copy) => copy.logicalId === old.logicalId && isSame(copy, old) && !baseline.retired.includes(copy),
    );
  const newcomers = [...resources.values()].filter((record) => {
    const old = baseline.resources.get(record.logicalId);
    if (!old || !isSame(old, record) || oldCopy(old) !== undefined) return true;
    return stack.trace(old.logicalId).madeWay && !sameJson(latestProperties(old), latestProperties(record));
  });
  const restore = [...baseline.resources.values()].filter((old) => resources.get(old.logicalId) !== old);
  const copies = restore.flatMap((old) => oldCopy(old) ?? []);
  // What a failed or cancelled create made never had a logical id. One that has just resisted deletion is left.
  const resisted = (record: ResourceRecord) => stack.left.remaining.some((left) => sameJson(left, nameOf(record)));
  const remnants = [...retired]
    .filter((record) => !baseline.retired.includes(record) && !copies.includes(record) && !resisted(record))
    .map((record): Holding => ({ stack, record, standing: 'retired' }));
  const doomed = [...newcomers.flatMap((record) => dismiss(run, stack, record, baseline)), ...remnants];
  for (const copy of copies) {
    retired.delete(copy);
    stack.put(withoutFate(copy));
  }
  for (const old of restore) {
    const current = resources.get(old.logicalId);
    if (current) stack.put(withAttempt(current, propertiesToRestore(run.provider(old.type), old), old));
  }
  const isBack = (old: ResourceRecord) =>
    copies.some((copy) => copy.logicalId === old.logicalId && !isUnfinished(copy));
  return { doomed, newcomers, restore: restore.filter((old) => !isBack(old)) };
}

/** An update would leave a property that cannot change as it is, and state would say otherwise. */
function refuseStaleValues(run: Run, old: ResourceRecord, before: JsonObject, after: JsonObject): void {
  const replacement = replacementFor({ ...describeType(run.catalog, old.type), declaration: old, before, after });
  if (!replacement || replacement.conditional) return;
  throw new CrowflyError({
    code: 'stale-reference',
    summary: `its ${replacement.because.join(' and ')} names a resource that had to be made again, and cannot change`,
    next: 'deploy again, which replaces it.',
  });
}

interface Restoring {
  readonly old: ResourceRecord;
  readonly successor: Holding | undefined;
  /** Those that it depends on and that were deleted to make way. */
  readonly remade: readonly ResourceRecord[];
  /** It is as it was, and needs work only if it holds one of their old values or went with them. */
  readonly intact: boolean;
}

function restoration(run: Run, stack: OpenStack, baseline: Baseline, restoring: Restoring): Task {
  const { old, successor, remade, intact } = restoring;
  const { logicalId, path, type } = old;
  const { dependenciesOf } = baseline;
  const ancestry = () => [...reachable(dependenciesOf(logicalId), dependenciesOf)].map((id) => stack.trace(id));
  const work = new ResourceWork(run, stack, old, ancestry);
  const recorded = propertiesToRestore(work.calls.provider, old);
  const activity = new Activity(run, { action: 'restore', stack: stack.name.stack, path, type }, run.session);
  return activity.task(work.aws, ONE_CALL, async (aws) => {
    const properties = withNewValues(recorded, newValues(remade, stack.state.resources));
    const repointed = !sameJson(properties, recorded);
    const current = stack.state.resources.get(logicalId);
    // What sits on another resource may have gone with it, as a VPN route does with its subnet's association.
    const doubtful = current?.deleting ?? (remade.length > 0 && work.calls.provider.identity.by === 'place');
    const gone = !current || (doubtful && !(await work.calls.exists(aws, current)));
    if (intact && !repointed && !gone) return activity.end({ status: 'unneeded' });
    if (!gone) {
      if (current.deleting) stack.put({ ...current, deleting: undefined });
    } else {
      // It was deleted to make way for its successor, which must now make way for it.
      stack.state.resources.delete(logicalId);
      if (successor) {
        await work.delete(aws, successor);
        forget(successor);
      }
      const intent = newIntent(stack, work.calls.provider, old, properties);
      stack.state.intents.add(intent);
      await stack.journal.durable();
      await work.create(aws, intent);
    }
    if (repointed && !sameJson(latestProperties(work.record), properties)) {
      refuseStaleValues(run, old, recorded, properties);
      stack.put(withAttempt(work.record, properties));
      await stack.journal.durable();
    }
    await work.reconcile(aws, properties);
    // What was settling before the deploy, and is untouched, is back as it is.
    if (!old.settling || work.wrote) await work.settle(aws);
    stack.put({ ...work.record, dependencies: old.dependencies });
    activity.end({ status: 'done', id: work.record.id });
  });
}

/** What could not be deleted gets its logical id back, so that the next deploy can mend it: a broken handler, say. */
function reinstateUndeleted(stack: OpenStack, newcomers: readonly ResourceRecord[]): void {
  const { resources, retired } = stack.state;
  for (const record of retired) {
    const original = newcomers.find((other) => other.logicalId === record.logicalId && isSame(other, record));
    const remains = stack.left.remaining.some(({ path }) => path === record.path);
    if (!original || !remains || resources.has(record.logicalId)) continue;
    retired.delete(record);
    stack.put({ ...original, deleting: true });
  }
}

function repointOutputs({ state, journal }: OpenStack, remade: readonly ResourceRecord[]): void {
  const values = newValues(remade, state.resources);
  if (values.size === 0) return;
  const outputs = mapValues(state.settings.outputs, (output) => ({
    ...output,
    value: withNewValues(output.value, values),
  }));
  state.settings = { ...state.settings, outputs };
  journal.changed();
}

/** Restores the stacks, consumers first, and then deletes what the deploy made. Returns those that are fully back. */
export async function rollBack(run: Run, baselines: ReadonlyMap<OpenStack, Baseline>): Promise<Set<OpenStack>> {
  const groups = [...baselines].map(([stack, baseline]) => {
    const { doomed, newcomers, restore } = revertRecords(run, stack, baseline);
    const start = milestone();
    const tasks = new Map([...baseline.resources.keys()].map((logicalId) => [logicalId, milestone()]));
    const { resources } = stack.state;
    const missing = restore.filter(({ logicalId }) => !resources.has(logicalId) || resources.get(logicalId)?.deleting);
    let steps = 0;
    for (const old of baseline.resources.values()) {
      const remade = missing.filter(({ logicalId }) => baseline.dependenciesOf(old.logicalId).includes(logicalId));
      const intact = !restore.includes(old);
      if (intact && remade.length === 0) continue;
      const successor = doomed.find(({ record }) => record.logicalId === old.logicalId);
      tasks.set(old.logicalId, restoration(run, stack, baseline, { old, successor, remade, intact }));
      steps++;
    }
    for (const task of tasks.values()) task.needs.push(start);
    addEdges(tasks, baseline.dependenciesOf);
    return { stack, doomed, newcomers, missing, steps, start, end: milestone([start, ...tasks.values()]) };
  });
  consumersFirst(groups);
  await allFinished(groups.map(({ stack }) => stack.journal.durable()));
  const steps = groups.reduce((sum, group) => sum + group.steps, 0);
  if (steps > 0) run.session.emit({ event: 'phase', phase: 'rolling-back', steps });
  const done = await walk(
    groups.map(({ end }) => end),
    run.session.signal,
  );
  for (const { stack, missing } of groups) repointOutputs(stack, missing);
  const restored = groups.filter(({ end }) => done.has(end));
  await removeAll(
    run,
    restored.flatMap(({ stack, doomed }) =>
      doomed.filter(({ record }) => stack.state.retired.has(record as RetiredRecord)),
    ),
    'rolling-back',
  );
  for (const { stack, newcomers } of restored) reinstateUndeleted(stack, newcomers);
  return new Set(restored.map(({ stack }) => stack).filter(({ left }) => left.remaining.length === 0));
}

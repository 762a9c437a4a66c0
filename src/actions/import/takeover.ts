// The migration of whole stacks: record everything, ask once, and only then have CloudFormation let go.
import type { StackArtifact } from '../../app/stack-artifact.ts';
import { allFinished } from '../../core/collections.ts';
import { Cancelled, type Problem, problemsOf, throwIfAny } from '../../core/errors.ts';
import { dependenciesFirst } from '../../core/graph.ts';
import { didYouMean } from '../../core/nearest.ts';
import { stackAddress } from '../../core/stack-state.ts';
import { stacksIn } from '../../engine/import/deployed-tree.ts';
import { RetentionRefused, retire } from '../../engine/import/retirement.ts';
import { MIGRATION, RESUME_MIGRATION } from '../../engine/import/unfinished.ts';
import { obtainApproval, planningAgainIfStale } from '../approval.ts';
import type { Command } from '../command.ts';
import { targetsOf } from '../stacks.ts';
import { preview } from './preview.ts';
import { prepare, type Subject, type Takeover } from './takeover-plan.ts';
import type { ImportOptions, ImportResult } from './types.ts';

/** A stack in the default region, of which there is no app. */
export function namedSubject(stackName: string, parameters: Subject['parameters']): Subject {
  const artifact: StackArtifact = {
    artifactId: stackName,
    path: stackName,
    stackName,
    topLevel: true,
    dependencies: [],
    parameters: {},
    tags: {},
    terminationProtection: false,
    template: undefined,
    templateFile: '',
    constructPaths: {},
    nestedStacks: {},
    annotations: [],
    acknowledgements: [],
    fileAssets: [],
    imageAssets: [],
  };
  return { artifact, parameters };
}

/** CloudFormation deletes no stack whose exports are in use. */
function importersFirst(takeovers: readonly Takeover[]): Takeover[] {
  const problems: Problem[] = [];
  const holds = ({ tree, stack }: Takeover, address: string) =>
    tree &&
    stacksIn(tree).some((each) => stackAddress({ ...stack.name, stackName: each.stack.StackName ?? '' }) === address);
  const { order } = dependenciesFirst(takeovers, ({ importers, stack: { name } }) =>
    importers.flatMap(({ exportName, stackName }) => {
      const importer = takeovers.find((other) => holds(other, stackAddress({ ...name, stackName })));
      if (importer) return importer;
      const summary = `CloudFormation's stack ${stackName} imports its export ${exportName}`;
      problems.push({
        code: 'export-in-use',
        summary,
        at: name.stack,
        next: `migrate ${stackName} first, or in the same run.`,
      });
      return [];
    }),
  );
  throwIfAny(problems);
  return order;
}

function refuseStrayAttributes(takeovers: readonly Takeover[], { attributes = {} }: ImportOptions): void {
  const logicalIds = takeovers.flatMap(({ stack }) => [...stack.state.resources.keys()]);
  const isOwned = (key: string) => logicalIds.includes(key.slice(0, key.indexOf('.')));
  throwIfAny(
    Object.keys(attributes)
      .filter((key) => !key.includes('.') || !isOwned(key))
      .map((key) => ({
        code: 'unknown-resource',
        summary: `${key} is not an attribute of a resource that is being migrated`,
        next: `${didYouMean(key.split('.')[0] ?? '', logicalIds)}Write --attribute LogicalId.Name=VALUE.`,
      })),
  );
}

async function carryOut({ emit, signal }: Command, { run, stack, tree, isResumed }: Takeover): Promise<void> {
  const at = stack.name.stack;
  await run.lock([stack], MIGRATION);
  try {
    const aws = stack.aws.with({ signal, beforeWrite: () => stack.journal.confirm() });
    await retire(aws, stack, tree, (message) => emit({ event: 'notice', level: 'info', message, at }));
  } catch (error) {
    if (error instanceof RetentionRefused) await stack.journal.close(isResumed ? 'remove' : 'restore');
    const stopped = { code: 'interrupted', summary: 'the migration was interrupted', at };
    const problems: Problem[] = error instanceof Cancelled ? [stopped] : problemsOf(error, at);
    throwIfAny(problems.map((problem) => ({ ...problem, next: problem.next ?? RESUME_MIGRATION })));
  } finally {
    await run.unlock();
  }
  throwIfAny(run.problems);
}

/** `onceApproved` runs before anything is written, and may throw to stop it. */
export async function takeOver(
  command: Command,
  subjects: readonly Subject[],
  options: ImportOptions,
  onceApproved?: (takeovers: readonly Takeover[]) => Promise<void>,
): Promise<ImportResult> {
  const { dryRun = false } = options;
  const targets = await targetsOf(
    command,
    subjects.map(({ artifact }) => artifact),
  );
  command.emit({ event: 'phase', phase: 'planning' });
  return planningAgainIfStale(command.emit, async () => {
    const prepared = await allFinished(
      targets.map((target, i) => prepare(command, target, subjects[i] as Subject, options)),
    );
    const takeovers = importersFirst(prepared.flatMap((each) => each ?? []));
    if (takeovers.length > 0) refuseStrayAttributes(takeovers, options);
    const previews = takeovers.map(({ run, app, summary }) => preview(run, app ? [app] : [], [summary]));
    const plan = { stacks: (await allFinished(previews)).flat() };
    command.emit({ event: 'plan', plan });
    if (!dryRun && takeovers.length > 0) {
      if (!options.yes) await obtainApproval(options.host, { question: 'migration', plan });
      await onceApproved?.(takeovers);
      for (const takeover of takeovers) await carryOut(command, takeover);
    }
    return { plan, stacks: takeovers.map(({ summary }) => summary), dryRun };
  });
}

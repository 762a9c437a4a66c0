// Which replacements and updates destroy data. The plan's text, the approval and the apply all ask here.
import type { Problem } from './errors.ts';
import type { DataDeletion, Plan, ResourceChange } from './plan.ts';

export const replacementLosesData = ({ replacement, stateful, snapshot }: ResourceChange) =>
  stateful && !snapshot && replacement?.oldCopy === 'delete' && !replacement.failed;

export const dataLossesIn = (plan: Plan) =>
  plan.stacks.flatMap(({ resources }) =>
    resources.filter((change) => replacementLosesData(change) || change.deletesData),
  );

export const isCertain = ({ action, replacement, deletesData = [] }: ResourceChange) =>
  action === 'delete' || replacement?.certain === true || deletesData.some(({ certain }) => certain);

export function replacementProblem({ path, type, id, replacement }: ResourceChange): Problem {
  const keep = replacement?.deleteFirst ? 'give it a new name and' : 'give it';
  return {
    code: 'data-loss',
    summary: `replacing this ${type} would delete its data`,
    at: path,
    detail: id && `The one that would go is ${id}.`,
    next: `pass --allow-data-loss; or, to keep the old one, ${keep} RemovalPolicy.RETAIN.`,
  };
}

export const deletionProblem = (
  { path, type }: Pick<ResourceChange, 'path' | 'type'>,
  { what }: DataDeletion,
): Problem => ({
  code: 'data-loss',
  summary: `updating this ${type} would delete ${what}, with its data`,
  at: path,
  next: 'pass --allow-data-loss, or undo the edit. A removal policy does not keep it.',
});

/** The losses that the plan is sure of. */
export function certainLossProblems(change: ResourceChange): Problem[] {
  if (change.replacement?.certain) return [replacementProblem(change)];
  return (change.deletesData ?? [])
    .filter(({ certain }) => certain)
    .map((deletion) => deletionProblem(change, deletion));
}

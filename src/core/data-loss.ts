// Which replacements destroy data. The plan's text, the approval and the apply all ask here.
import type { Problem } from './errors.ts';
import type { Plan, ResourceChange } from './plan.ts';

export const losesData = ({ replacement, stateful, snapshot }: ResourceChange) =>
  stateful && !snapshot && replacement?.oldCopy === 'delete' && !replacement.failed;

export const dataLossesIn = (plan: Plan) => plan.stacks.flatMap(({ resources }) => resources.filter(losesData));

export const isCertain = ({ replacement }: ResourceChange) => replacement?.certain === true;

export function dataLossProblem({ path, type, id, replacement }: ResourceChange): Problem {
  const keep = replacement?.deleteFirst ? 'give it a new name and' : 'give it';
  return {
    code: 'data-loss',
    summary: `replacing this ${type} would delete its data`,
    at: path,
    detail: id && `The one that would go is ${id}.`,
    next: `pass --allow-data-loss; or, to keep the old one, ${keep} RemovalPolicy.RETAIN.`,
  };
}

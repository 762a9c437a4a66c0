// A plan as a comment for a pull request.
import type { DiffResult } from '../../actions/results.ts';
import { replacementLosesData } from '../../core/data-loss.ts';
import { shortPath } from '../../core/plan-text.ts';
import { changesStack, type Plan, type ResourceChange, type StackPlan } from '../../core/plan.ts';
import { counted } from '../../core/words.ts';
import { absentLines } from './absent.ts';
import { indented } from './layout.ts';
import type { Line } from './line.ts';
import { collapsed, htmlCode, type Section, sharing, sizeOf, whole } from './markdown-text.ts';
import { notesOn, securityLines, stackBody, totals } from './plan.ts';

export const COMMENT_WIDTH = 110;

/** Workflows find their comment by this first line, so it must never change. */
const MARKER = '<!-- crowfly-diff -->';
const GITHUB_LIMIT = 65_536;
const CUT_NOTE = ['', "**This plan was cut to fit GitHub's limit on a comment.** `crowfly diff` prints all of it."];

const losesData = (change: ResourceChange) =>
  replacementLosesData(change) ||
  (change.deletesData ?? []).length > 0 ||
  (change.action === 'delete' && change.stateful && !change.snapshot);

function alert(kind: string, text: string, lines: readonly Line[]): Section[] {
  return lines.length > 0 ? [{ opening: [`> [!${kind}]`, `> ${text}`, ''], language: 'text', lines, closing: [] }] : [];
}

const riskLines = (change: ResourceChange): Line[] => [
  [`${shortPath(change.path)} (${change.type})`],
  ...indented(notesOn(change)),
];

function risks({ stacks }: Plan): Section[] {
  const changes = stacks.flatMap(({ resources }) => resources);
  const losses = changes.filter(losesData);
  const replaced = changes.filter((change) => change.replacement && !losesData(change));
  return [
    ...alert('CAUTION', `**Data loss:** ${counted(losses.length, 'resource')}`, losses.flatMap(riskLines)),
    ...alert('WARNING', `**Replacement:** ${counted(replaced.length, 'resource')}`, replaced.flatMap(riskLines)),
  ];
}

function stackSection(stack: StackPlan): Section {
  const title = `${htmlCode(stack.stack)} in ${htmlCode(`${stack.account}/${stack.region}`)}`;
  const body = stackBody(stack, { width: COMMENT_WIDTH, properties: true });
  return collapsed(`${title}: ${totals({ stacks: [stack] })}`, 'diff', body);
}

function headline({ plan, changed, securityChanges }: DiffResult, securityOnly: boolean): string {
  if (securityOnly) return `${securityChanges ? 'Changes' : 'No changes'} to permissions or network rules.`;
  if (!changed) return 'No changes.';
  const count = plan.stacks.filter(changesStack).length;
  return `**${totals(plan)}**, in ${count} of ${counted(plan.stacks.length, 'stack')}.`;
}

export function planComment(result: DiffResult, { securityOnly = false } = {}): string[] {
  const plan = securityOnly ? { stacks: [] } : result.plan;
  const head = [MARKER, '### crowfly diff', '', headline(result, securityOnly)];
  const prominent = [
    ...risks(plan),
    ...alert('IMPORTANT', '**Permissions or network rules change**', securityLines(result.securityChanges)),
    ...alert('NOTE', '**Deployed, but not in the app**', absentLines(plan.absent)),
  ];
  const details = plan.stacks.filter(changesStack).map(stackSection);
  const uncut = [...head, ...[...prominent, ...details].flatMap(whole)];
  if (sizeOf(uncut) <= GITHUB_LIMIT) return uncut;

  const room = GITHUB_LIMIT - sizeOf([...head, ...CUT_NOTE]);
  // The warnings come first, but leave the stacks up to a quarter.
  const warnings = sharing(prominent, room - Math.min(room / 4, sizeOf(details.flatMap(whole))));
  return [...head, ...CUT_NOTE, ...warnings, ...sharing(details, room - sizeOf(warnings))];
}

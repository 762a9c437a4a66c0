import type { StackSummary } from '../../actions/results.ts';
import { columns } from './layout.ts';
import { dim, type Line } from './line.ts';

function environmentOf({ account = 'unknown-account', region = 'unknown-region' }: StackSummary) {
  return { account, region, name: `aws://${account}/${region}` };
}

/** With the field names that scripts know from `cdk list --long --json`. */
export const stackListData = (stacks: readonly StackSummary[]) =>
  stacks.map((summary) => ({
    id: summary.stack,
    name: summary.stackName,
    environment: environmentOf(summary),
    dependencies: summary.dependencies.map((id) => ({ id })),
  }));

export function stackListLines(
  stacks: readonly StackSummary[],
  { long, showDependencies }: { readonly long?: boolean; readonly showDependencies?: boolean },
): Line[] {
  return columns(
    stacks.map((summary) => [
      summary.stack,
      ...(long ? [summary.stackName, environmentOf(summary).name] : []),
      showDependencies && summary.dependencies.length > 0 ? dim(`needs ${summary.dependencies.join(', ')}`) : '',
    ]),
  );
}

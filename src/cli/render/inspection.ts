import type {
  DeployedResource,
  DeployedStack,
  StackDetails,
  StackOutputs,
  StackResources,
} from '../../actions/inspect-types.ts';
import { shortPath } from '../../core/plan-text.ts';
import type { StackName } from '../../core/plan.ts';
import { counted, shortType } from '../../core/words.ts';
import { columns, indented, paragraphs } from './layout.ts';
import { bold, cyan, dim, type Line, yellow } from './line.ts';
import { yamlLines } from './yaml.ts';

export const timeText = (time: number) => new Date(time).toISOString().replace(/\.\d+Z$/, 'Z');

export const stackTitle = ({ stack, account, region }: StackName): Line => [
  bold(stack),
  dim(` (${account}, ${region})`),
];

export const deployedLines = (stacks: readonly DeployedStack[]): Line[] =>
  columns(
    stacks.map(({ stackName, region, status, resourceCount, changedAt, lockedBy }) => [
      stackName,
      dim(region),
      status === 'deployed' ? status : yellow(status),
      counted(resourceCount, 'resource'),
      dim(changedAt === undefined ? '' : timeText(changedAt)),
      yellow(lockedBy ? `held by a ${lockedBy}` : ''),
    ]),
  );

const resourceRows = (stack: string, resources: readonly DeployedResource[]) =>
  columns(
    resources.map(({ path, type, id = '', status }) => [
      shortPath(path, stack),
      dim(shortType(type)),
      id,
      yellow(status === 'ready' ? '' : status),
    ]),
  );

export const resourceLines = (stacks: readonly StackResources[]): Line[] =>
  paragraphs(...stacks.map((each) => [stackTitle(each), ...indented(resourceRows(each.stack, each.resources))]));

export const storedOutputLines = (stacks: readonly StackOutputs[]): Line[] =>
  stacks.flatMap(({ stack, outputs }) =>
    Object.entries(outputs)
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([name, value]) => [cyan(`${stack}.${name}`), ' = ', value]),
  );

/** One YAML document for each stack. */
export const detailLines = (stacks: readonly StackDetails[]): Line[] =>
  stacks.flatMap((stack, i) => [
    ...(i > 0 ? [['---']] : []),
    ...yamlLines({ ...stack, changedAt: stack.changedAt === undefined ? undefined : timeText(stack.changedAt) }),
  ]);

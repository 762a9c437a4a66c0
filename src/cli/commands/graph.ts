import { defineCommand, STACK_PATTERNS } from '../command.ts';
import { choice } from '../flags/readers.ts';
import { appFlags, awsFlags, planFlags, selectionFlags } from '../flags/shared.ts';

export const graphCommand = defineCommand({
  name: 'graph',
  summary: 'print what waits for what in the next deploy',
  operands: STACK_PATTERNS,
  flags: {
    ...selectionFlags,
    format: { takes: choice('mermaid', 'dot'), help: 'mermaid (default) or dot' },
    ...planFlags,
    ...appFlags,
    ...awsFlags,
  },
  examples: {
    graph: 'every top-level stack, as Mermaid',
    'graph --format dot | dot -Tsvg > graph.svg': 'a picture, by Graphviz',
  },
  async run({ format = 'mermaid', ...values }, { common, operands }) {
    const [{ graph }, { GRAPH_FORMATS }] = await Promise.all([
      import('../../actions/graph.ts'),
      import('../render/graph.ts'),
    ]);
    const result = await graph({ ...values, ...common, stacks: operands });
    return { data: result, output: GRAPH_FORMATS[format](result).map((line) => [line]) };
  },
});

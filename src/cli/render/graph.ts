import { shortPath } from '../../core/plan-text.ts';
import { escapeControls } from '../../core/printable.ts';
import type { GraphNode, RunGraph } from '../../core/run-graph.ts';
import { shortType } from '../../core/words.ts';

function labelOf({ path, stack, type, action }: GraphNode): string[] {
  if (type === 'Stack') return [`all of ${stack}`];
  return [shortPath(path, stack), `${action === 'none' ? 'unchanged' : action} ${shortType(type)}`];
}

/**
 * Mermaid reads HTML and Markdown in a label, so all but plain characters become entity codes. It also takes
 * "direction TB" for a statement, and a colon before a code for a style, wherever they stand.
 */
function mermaidText(text: string): string {
  const coded = (char: string) => `#${char.codePointAt(0)};`;
  const plain = escapeControls(text).replace(/[^\p{L}\p{N} /.:-]|(?<=direction) /gu, coded);
  return /^(\w+ )?\w+(::\w+)+$/.test(plain) ? plain : plain.replaceAll(':', coded);
}

/** Graphviz reads entities as well as backslashes. */
const dotText = (text: string) => escapeControls(text).replace(/["\\]/g, '\\$&').replaceAll('&', '&amp;');

function mermaid({ stacks, nodes, edges }: RunGraph): string[] {
  const idle = nodes.filter(({ action }) => action === 'none').map(({ id }) => id);
  return [
    'flowchart LR',
    ...stacks.flatMap((stack, i) => [
      `  subgraph s${i + 1}["${mermaidText(stack)}"]`,
      ...nodes
        .filter((node) => node.stack === stack)
        .map((node) => `    ${node.id}["${labelOf(node).map(mermaidText).join('<br>')}"]`),
      '  end',
    ]),
    ...edges.map(({ from, to, until }) => `  ${from} ${until === 'accepted' ? '-.->' : '-->'}|${until}| ${to}`),
    ...(idle.length > 0 ? ['  classDef idle fill:none,stroke:gray', `  class ${idle.join(',')} idle`] : []),
  ];
}

function dot({ stacks, nodes, edges }: RunGraph): string[] {
  const nodeLine = (node: GraphNode) =>
    `    ${node.id} [label="${labelOf(node).map(dotText).join('\\n')}"${node.action === 'none' ? ', color=gray' : ''}];`;
  return [
    'digraph deploy {',
    '  rankdir=LR;',
    '  node [shape=box];',
    ...stacks.flatMap((stack, i) => [
      `  subgraph cluster_${i + 1} {`,
      `    label="${dotText(stack)}";`,
      ...nodes.filter((node) => node.stack === stack).map(nodeLine),
      '  }',
    ]),
    ...edges.map(
      ({ from, to, until }) => `  ${from} -> ${to} [label="${until}"${until === 'accepted' ? ', style=dashed' : ''}];`,
    ),
    '}',
  ];
}

export const GRAPH_FORMATS = { mermaid, dot };

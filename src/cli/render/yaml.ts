import { Document, visit } from 'yaml';
import { shown, type Line } from './line.ts';

export function yamlLines(data: unknown): Line[] {
  // CloudFormation reads YAML 1.1, where `on` and `2012-10-17` need quotes, and it has no aliases.
  const document = new Document(data, { version: '1.1', aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_, node) {
      // Only between double quotes do an escaped control character and a line of spaces keep their meaning.
      const needsEscapes =
        typeof node.value === 'string' &&
        node.value.split('\n').some((line) => shown(line) !== line || /^ +$/.test(line));
      if (needsEscapes) node.type = 'QUOTE_DOUBLE';
    },
  });
  // Spread over several lines, a quoted string can lose its spaces.
  const lines = document
    .toString({ lineWidth: 0, doubleQuotedMinMultiLineLength: Infinity, directives: false })
    .split('\n');
  return lines.slice(0, -1).map((line) => [line]);
}

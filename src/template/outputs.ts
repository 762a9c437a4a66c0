import { type Problem, throwIfAny } from '../core/errors.ts';
import type { Json, JsonObject } from '../core/json.ts';
import type { BoundOutput } from './bound-template.ts';
import { guardOf } from './conditions.ts';
import type { Declarations } from './declarations.ts';
import { finish } from './dynamic-references.ts';
import { asText, type Evaluation, known, wrongKind } from './evaluation.ts';
import { fault, quoted, strayKeys } from './faults.ts';
import { checkLogicalId, entryObject, placeOf } from './outline.ts';
import { inScope, whileBinding } from './phases.ts';
import type { Text } from './unknowns.ts';

const ATTRIBUTES = ['Value', 'Export', 'Condition', 'Description'];
const EXPORT_NAME = 'the name of an export';

function exportNameOf(node: Json, evaluation: Evaluation, taken: Set<string>): string {
  const declaration = entryObject(node, 'an Export');
  throwIfAny(strayKeys(declaration, ['Name'], 'export attribute'));
  const name = known(evaluation.name(declaration.Name, EXPORT_NAME), EXPORT_NAME);
  if (!/^[A-Za-z0-9:-]{1,255}$/.test(name)) {
    const next = 'Use 1 to 255 letters, digits, colons and hyphens.';
    throw fault('bad-export', `${quoted(name)} is not a valid export name`, next);
  }
  if (taken.has(name)) throw fault('bad-export', `two outputs export ${quoted(name)}`, 'Rename one of the exports.');
  taken.add(name);
  return name;
}

function evaluateOutput(node: Json, exportName: string | undefined, evaluation: Evaluation): Text {
  const what = 'the value of an output';
  const value = asText(finish(evaluation.text(node, what), evaluation), what);
  if (value !== '' || exportName === undefined) return value;
  throw fault('bad-export', `the export ${quoted(exportName)} is empty`, 'Give it a value, or do not export it.');
}

export function bindOutputs(section: JsonObject, template: Declarations, problems: Problem[]) {
  const outputs = new Map<string, BoundOutput>();
  const exported = new Set<string>();
  for (const [logicalId, node] of Object.entries(section)) {
    const at = placeOf(template.input, logicalId);
    const evaluation = whileBinding(template, EXPORT_NAME, at, problems, ['Outputs', logicalId]);
    evaluation.attempt(() => {
      checkLogicalId(logicalId);
      const output = entryObject(node, 'an output');
      throwIfAny(strayKeys(output, ATTRIBUTES, 'output attribute'));
      const { Value: written, Export: exporting } = output;
      if (written === undefined) throw wrongKind('the value of an output', 'text', written);
      if (guardOf(output, evaluation).holds !== true) return;
      const exportName = exporting === undefined ? undefined : exportNameOf(exporting, evaluation, exported);
      const evaluate = (inner: Evaluation) => inner.attempt(() => evaluateOutput(written, exportName, inner));
      outputs.set(logicalId, { exportName, value: (scope) => inScope(template, scope, at, evaluate) });
    });
  }
  return outputs;
}

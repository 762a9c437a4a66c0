import { type Json, own } from '../../core/json.ts';
import { didYouMean } from '../../core/nearest.ts';
import { Unknown } from '../../core/value.ts';
import { type Evaluation, type Intrinsic, malformed, operandsOf, soleEntry } from '../evaluation.ts';
import { fault, missingTransform, quoted } from '../faults.ts';
import { readInteger } from '../scalars.ts';
import { derive } from '../sealing.ts';
import { gapsIn, type Text, unknownResult, withPlaceholders } from '../unknowns.ts';

/** The branch of an Fn::If that applies, as written. The other one may name things that do not exist. */
export function takenBranch(argument: Json, evaluation: Evaluation): Json | Unknown {
  const [name, ifTrue, ifFalse] = operandsOf('Fn::If', argument, ['condition', 'ifTrue', 'ifFalse']);
  const holds = evaluation.template.condition(evaluation.literal(name, 'the condition of Fn::If'));
  if (holds instanceof Unknown) return holds;
  return holds ? ifTrue : ifFalse;
}

/** What is left of `node` once conditions have chosen, without evaluating it. Undefined for `AWS::NoValue`. */
export function chosen(node: Json | undefined, evaluation: Evaluation): Json | undefined {
  const [name, argument = null] = soleEntry(node) ?? [];
  if (name === 'Ref' && argument === 'AWS::NoValue') return undefined;
  if (name !== 'Fn::If') return node;
  const branch = takenBranch(argument, evaluation);
  return branch instanceof Unknown ? undefined : chosen(branch, evaluation);
}

export const fnIf: Intrinsic = (argument, evaluation) => {
  const branch = takenBranch(argument, evaluation);
  return branch instanceof Unknown ? branch : evaluation.value(branch);
};

export const select: Intrinsic = (argument, evaluation) => {
  const [indexNode, listNode] = operandsOf('Fn::Select', argument, ['index', 'list']);
  const index = evaluation.text(indexNode, 'the index of Fn::Select');
  const items = evaluation.list(listNode, 'the second operand of Fn::Select');
  const shown = quoted(withPlaceholders(index));
  return derive(evaluation.outside, 'Fn::Select', [index], (plain) => {
    const position = readInteger(plain);
    if (position === undefined || position < 0) {
      throw fault('bad-expression', `${shown} is not an index for Fn::Select`, 'Give a whole number, from 0.');
    }
    if (items instanceof Unknown) {
      return plain === index ? new Unknown(`${gapsIn(items).join(', ')}[${position}]`) : items;
    }
    if (position < items.length) return items[position];
    throw fault(
      'bad-expression',
      `Fn::Select finds nothing at index ${shown} of a list of ${items.length}`,
      'Give a lower index or a longer list. The first item has index 0.',
    );
  });
};

export const length: Intrinsic = (argument, evaluation) => {
  if (!evaluation.template.languageExtensions) throw missingTransform('Fn::Length');
  const items = evaluation.list(argument, 'the operand of Fn::Length');
  return items instanceof Unknown ? unknownResult('Fn::Length', items) : items.length;
};

/** `written` is the key as it may be shown: still sealed, if it is a secret. */
function missingEntry(what: string, written: Text, entries: object) {
  const key = withPlaceholders(written);
  return fault(
    'missing-mapping',
    `Fn::FindInMap finds no ${quoted(key)} in ${what}`,
    `${didYouMean(key, Object.keys(entries))}Add that entry, or correct the key.`,
  );
}

export const findInMap: Intrinsic = (argument, evaluation) => {
  if (!Array.isArray(argument) || argument.length < 3 || argument.length > 4) {
    throw malformed('Fn::FindInMap', '[mapping, topKey, secondKey]');
  }
  const { mappings, languageExtensions } = evaluation.template;
  const fallback = soleEntry(argument[3]);
  if (argument.length === 4 && fallback?.[0] !== 'DefaultValue') {
    throw malformed('Fn::FindInMap', '[mapping, topKey, secondKey, {"DefaultValue": value}]');
  }
  if (fallback && !languageExtensions) throw missingTransform('the DefaultValue of Fn::FindInMap');
  const keyAt = (i: number) => evaluation.text(argument[i], 'a key of Fn::FindInMap');
  const keys = [keyAt(0), keyAt(1), keyAt(2)] as const;
  const defaultValue = fallback && evaluation.value(fallback[1]);

  return derive(evaluation.outside, 'Fn::FindInMap', keys, (name, topKey, secondKey) => {
    const mapping = own(mappings, name);
    if (!mapping) throw missingEntry('Mappings', keys[0], mappings);
    const row = own(mapping, topKey);
    const value = own(row, secondKey);
    if (value !== undefined || fallback) return value ?? defaultValue;
    const where = `the mapping ${quoted(withPlaceholders(keys[0]))}`;
    throw row
      ? missingEntry(`${where}, under ${quoted(withPlaceholders(keys[1]))}`, keys[2], row)
      : missingEntry(where, keys[1], mapping);
  });
};

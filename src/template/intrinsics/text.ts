import { isObject, mapStrings, mapValues, own, stringsIn } from '../../core/json.ts';
import { replaceSecretReferences } from '../../core/secret-text.ts';
import { isValueObject, Unknown, type Value } from '../../core/value.ts';
import { asText, type Evaluation, type Intrinsic, malformed, operandsOf, wrongKind } from '../evaluation.ts';
import { fault, missingTransform, quoted } from '../faults.ts';
import { derive, forgedSeal, reveal, seal, SEALED_PREFIX } from '../sealing.ts';
import { allKnown, Awaited, gapsIn, PartialText, type Text, unknownResult, withPlaceholders } from '../unknowns.ts';
import { splitAttribute, valueOfAttribute, valueOfName } from './references.ts';

/** `${Name}`, or the `${!` that stands for a literal `${`. */
const PLACEHOLDER = /\$\{(?:!|([^}]*)\})/;

const sealsIn = (text: string) => text.split(SEALED_PREFIX).length - 1;

function concatenate(evaluation: Evaluation, parts: readonly Text[], delimiter: string): Text {
  evaluation.spend(parts.reduce((sum: number, part) => sum + withPlaceholders(part).length + delimiter.length, 0));
  if (!allKnown(parts)) return new PartialText(parts.map(withPlaceholders).join(delimiter), gapsIn([...parts]));
  const text = parts.join(delimiter);
  if (text.includes(SEALED_PREFIX) && sealsIn(text) > parts.reduce((sum, part) => sum + sealsIn(part), 0)) {
    throw forgedSeal('the joined text');
  }
  return text;
}

export const join: Intrinsic = (argument, evaluation) => {
  const [delimiterNode, listNode] = operandsOf('Fn::Join', argument, ['delimiter', 'list']);
  const items = evaluation.list(listNode, 'the second operand of Fn::Join');
  const delimiter = evaluation.literal(delimiterNode, 'the delimiter of Fn::Join');
  if (items instanceof Awaited) return items;
  if (items instanceof Unknown) return unknownResult('Fn::Join', items);
  const parts = items.map((item) => asText(item, 'an item of Fn::Join'));
  return concatenate(evaluation, parts, delimiter);
};

function substitute(evaluation: Evaluation, name: string, variables: Record<string, Value>): Text {
  const attribute = splitAttribute(name);
  const value =
    own(variables, name) ??
    (attribute
      ? valueOfAttribute(evaluation, ...attribute, 'Fn::Sub')
      : (valueOfName(evaluation, name, 'Fn::Sub') ?? ''));
  return asText(value, `${quoted(name)} in Fn::Sub`);
}

export const sub: Intrinsic = (argument, evaluation) => {
  const [textNode, map] = Array.isArray(argument)
    ? operandsOf('Fn::Sub', argument, ['text', 'variables'])
    : [argument, {}];
  if (!isObject(map)) throw malformed('Fn::Sub', '[text, {variables}]');
  const variables = mapValues(map, (node) => evaluation.value(node) ?? '');
  // Splitting on a pattern with one group leaves each placeholder's name at an odd index.
  const pieces: (string | undefined)[] = evaluation.literal(textNode, 'the text of Fn::Sub').split(PLACEHOLDER);
  const parts = pieces.map((piece, i) => {
    if (piece === undefined) return '${';
    return i % 2 === 0 ? piece : evaluation.attempt(() => substitute(evaluation, piece.trim(), variables));
  });
  return concatenate(evaluation, parts, '');
};

export const split: Intrinsic = (argument, evaluation) => {
  const [delimiterNode, textNode] = operandsOf('Fn::Split', argument, ['delimiter', 'text']);
  const text = evaluation.text(textNode, 'the second operand of Fn::Split');
  const delimiter = evaluation.literal(delimiterNode, 'the delimiter of Fn::Split');
  if (delimiter === '') throw fault('bad-expression', 'the delimiter of Fn::Split is empty', 'Give a delimiter.');
  return derive(evaluation.outside, 'Fn::Split', [text], (plain) => plain.split(delimiter));
};

export const base64: Intrinsic = (argument, evaluation) => {
  const { outside } = evaluation;
  return derive(outside, 'Fn::Base64', [evaluation.text(argument, 'the operand of Fn::Base64')], (plain) => {
    evaluation.spend(plain.length);
    return Buffer.from(outside.redirect(plain)).toString('base64');
  });
};

function showUnknowns(value: Value): Value {
  if (value instanceof Unknown) return withPlaceholders(value);
  if (Array.isArray(value)) return value.map(showUnknowns);
  return isValueObject(value) ? mapValues(value, showUnknowns) : value;
}

export const toJsonString: Intrinsic = (argument, evaluation) => {
  const { outside, template } = evaluation;
  if (!template.languageExtensions) throw missingTransform('Fn::ToJsonString');
  const value = evaluation.value(argument);
  if (value instanceof Unknown) return unknownResult('Fn::ToJsonString', value);
  if (typeof value !== 'object' || value === null) {
    throw wrongKind('the operand of Fn::ToJsonString', 'an object or a list', value);
  }
  const gaps = gapsIn(value);
  // A secret is revealed into finished JSON, so it is sealed again in its escaped form.
  const escapeSealed = (text: string) =>
    replaceSecretReferences(text, (reference) => {
      if (reference.store !== 'crowfly') return reference.text;
      const plain = reveal(outside, reference.text);
      if (typeof plain === 'string') return seal(outside, JSON.stringify(plain).slice(1, -1));
      gaps.push(plain.source);
      return reference.text;
    });
  const shown = showUnknowns(mapStrings(value, escapeSealed));
  evaluation.spend(stringsIn(shown).reduce((sum, text) => sum + text.length, 0));
  const json = JSON.stringify(shown);
  return gaps.length > 0 ? new PartialText(json, gaps) : json;
};

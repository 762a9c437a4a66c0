import { isObject, type Json, type JsonObject, mapValues } from '../core/json.ts';
import { asName, type Evaluation, known, malformed, operandsOf, soleEntry } from './evaluation.ts';
import { fault, quoted } from './faults.ts';
import { isLoop } from './syntax.ts';

/** The current item of each enclosing loop, by its identifier. */
type Items = ReadonlyMap<string, string>;

const VARIABLE = /([$&])\{([^{}]*)\}/g;

/** What a copy counts as at least, in characters: it is far more work than its text. */
const LEAST_COPY = 1000;

function interpolate(text: string, items: Items, escape = (item: string) => item): string {
  return text.replace(VARIABLE, (whole, sign: string, identifier: string) => {
    const item = items.get(identifier);
    if (item === undefined) return whole;
    return sign === '&' ? item.replace(/[^A-Za-z0-9]/g, '') : escape(item);
  });
}

/** An item is text, so Fn::Sub must not find placeholders in it. A variable of the Fn::Sub hides an identifier. */
function expandSub(argument: Json, items: Items, evaluation: Evaluation): Json {
  const fill = (text: string, visible: Items) => interpolate(text, visible, (item) => item.replaceAll('${', '${!'));
  if (typeof argument === 'string') return fill(argument, items);
  const expanded = expand(argument, items, evaluation);
  if (!Array.isArray(expanded)) return expanded;
  const [text, variables] = expanded;
  if (typeof text !== 'string' || !isObject(variables)) return expanded;
  const visible = new Map([...items].filter(([identifier]) => !Object.hasOwn(variables, identifier)));
  return expanded.with(0, fill(text, visible));
}

function copiesOf(key: string, loop: Json, items: Items, evaluation: Evaluation): [string, Json][] {
  const [identifier, collection, fragment] = operandsOf(key, loop, ['identifier', 'collection', '{key: value}']);
  if (typeof identifier !== 'string' || !isObject(fragment)) {
    throw malformed(key, '[identifier, collection, {key: value}]');
  }
  const what = `the collection of ${key}`;
  const members = known(evaluation.upFront(what).list(expand(collection, items, evaluation), what), what);
  const written = JSON.stringify(fragment);
  const uses = written.split(`{${identifier}}`).length - 1;
  return members.flatMap((member) => {
    const item = known(asName(member, `an item in ${what}`), what);
    evaluation.spend(Math.max(LEAST_COPY, written.length + uses * item.length));
    return expandEntries(fragment, new Map([...items, [identifier, item]]), evaluation);
  });
}

function expandEntries(object: JsonObject, items: Items, evaluation: Evaluation): [string, Json][] {
  return Object.entries(object).flatMap(([key, node]): [string, Json][] => {
    if (!isLoop(key)) return [[interpolate(key, items), evaluation.within(key, () => expand(node, items, evaluation))]];
    const copies = evaluation.attempt(() => copiesOf(key, node, items, evaluation));
    return Array.isArray(copies) ? copies : [];
  });
}

function expandObject(object: JsonObject, items: Items, evaluation: Evaluation): JsonObject {
  const merged = new Map<string, Json>();
  for (const [key, node] of expandEntries(object, items, evaluation)) {
    if (merged.has(key)) {
      const next = 'Put the identifier in the key, and keep the items distinct.';
      evaluation.report(fault('bad-expression', `Fn::ForEach makes the key ${quoted(key)} twice`, next));
    }
    merged.set(key, node);
  }
  return Object.fromEntries(merged);
}

function expand(node: Json, items: Items, evaluation: Evaluation): Json {
  if (Array.isArray(node)) return node.map((item) => expand(item, items, evaluation));
  if (!isObject(node)) return node;
  const [name, argument] = soleEntry(node) ?? [];
  if (name === 'Ref' && typeof argument === 'string') return items.get(argument) ?? node;
  if (name === 'Fn::Sub') return mapValues(node, (written) => expandSub(written, items, evaluation));
  return expandObject(node, items, evaluation);
}

/** A section with each Fn::ForEach, at any depth, replaced by its copies. */
export const expandLoops = (section: JsonObject, evaluation: Evaluation) =>
  evaluation.template.languageExtensions ? expandObject(section, new Map(), evaluation) : section;

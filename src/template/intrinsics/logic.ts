import { type Json, own } from '../../core/json.ts';
import { Unknown } from '../../core/value.ts';
import { asText, type Evaluation, malformed, operandsOf, soleEntry } from '../evaluation.ts';
import { fault } from '../faults.ts';
import { reveal } from '../sealing.ts';
import { allKnown, Awaited, type Text, unknownResult } from '../unknowns.ts';
import { takenBranch } from './choice.ts';

export type Truth = boolean | Unknown;

/** `truth` evaluates an operand that is itself a test. */
type Test = (argument: Json, evaluation: Evaluation, truth: (node: Json) => Truth) => Truth;
type Tests = Readonly<Record<string, Test>>;

const MOST_OPERANDS = 10;

/** One operand that is `decisive` settles the result, even while others are unknown. */
const connective =
  (name: string, decisive: boolean): Test =>
  (argument, _evaluation, truth) => {
    if (!Array.isArray(argument) || argument.length < 2 || argument.length > MOST_OPERANDS) {
      throw malformed(name, `[2 to ${MOST_OPERANDS} conditions]`);
    }
    const operands = argument.map(truth);
    if (operands.includes(decisive)) return decisive;
    return operands.find((operand) => operand instanceof Unknown) ?? !decisive;
  };

type Operand = (node: Json, evaluation: Evaluation, what: string) => Text[];

const one: Operand = (node, evaluation, what) => [asText(evaluation.value(node) ?? '', what)];

const many: Operand = (node, evaluation, what) => {
  const items = evaluation.list(node, what);
  return items instanceof Unknown ? [items] : items.map((item) => asText(item, `an item of ${what}`));
};

/** Whether every member of one operand is among those of the other. All the comparisons come down to that. */
const inclusion =
  (name: string, first: Operand, second: Operand, subset: 'first' | 'second'): Test =>
  (argument, evaluation) => {
    const nodes = operandsOf(name, argument, ['first', 'second']);
    const plain = (texts: Text[]) => texts.map((text) => reveal(evaluation.outside, text));
    const a = plain(first(nodes[0], evaluation, `the first operand of ${name}`));
    const b = plain(second(nodes[1], evaluation, `the second operand of ${name}`));
    const awaited = [...a, ...b].find((text) => text instanceof Awaited);
    if (awaited && name === 'Fn::Equals' && [...a, ...b].includes('')) {
      awaited.takeAsFilled();
      return false;
    }
    if (!allKnown(a) || !allKnown(b)) return unknownResult(name, [a, b]);
    return subset === 'first' ? a.every((item) => b.includes(item)) : b.every((item) => a.includes(item));
  };

const COMMON_TESTS: Tests = {
  'Fn::And': connective('Fn::And', false),
  'Fn::Or': connective('Fn::Or', true),
  'Fn::Equals': inclusion('Fn::Equals', one, one, 'first'),
  'Fn::Not': (argument, _evaluation, truth) => {
    const operand = truth(operandsOf('Fn::Not', argument, ['condition'])[0]);
    return operand instanceof Unknown ? operand : !operand;
  },
  'Fn::If': (argument, evaluation, truth) => {
    const branch = takenBranch(argument, evaluation);
    return branch instanceof Unknown ? branch : truth(branch);
  },
};

export const CONDITION_TESTS: Tests = {
  ...COMMON_TESTS,
  Condition: (argument, evaluation) => evaluation.template.condition(evaluation.literal(argument, 'a condition name')),
};

export const RULE_TESTS: Tests = {
  ...COMMON_TESTS,
  'Fn::Contains': inclusion('Fn::Contains', many, one, 'second'),
  'Fn::EachMemberEquals': inclusion('Fn::EachMemberEquals', many, one, 'first'),
  'Fn::EachMemberIn': inclusion('Fn::EachMemberIn', many, many, 'first'),
};

export function truthOf(node: Json, evaluation: Evaluation, tests: Tests): Truth {
  if (typeof node === 'boolean') return node;
  return evaluation.attempt(() => {
    const call = soleEntry(node);
    const test = call && own(tests, call[0]);
    if (test) return test(call[1], evaluation, (operand) => truthOf(operand, evaluation, tests));
    throw fault(
      'bad-expression',
      `${call ? call[0] : 'this expression'} cannot be used as a test here`,
      `Use one of ${Object.keys(tests).join(', ')}.`,
    );
  });
}

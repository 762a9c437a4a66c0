import type { Problem } from '../core/errors.ts';
import { type JsonObject, own } from '../core/json.ts';
import { didYouMean } from '../core/nearest.ts';
import { Unknown } from '../core/value.ts';
import type { Declarations } from './declarations.ts';
import { type Evaluation, known } from './evaluation.ts';
import { fault, quoted } from './faults.ts';
import { CONDITION_TESTS, type Truth, truthOf } from './intrinsics/logic.ts';
import { placeOf } from './outline.ts';
import { whileBinding } from './phases.ts';

const undeclared = (name: string, section: JsonObject) =>
  fault(
    'unknown-condition',
    `the condition ${quoted(name)} is not declared`,
    `${didYouMean(name, Object.keys(section))}Declare it, or remove its use.`,
  );

function circular(name: string, pending: readonly string[]) {
  const cycle = [...pending.slice(pending.indexOf(name)), name];
  return fault('circular-condition', `conditions depend on each other: ${cycle.join(' -> ')}`, 'Break the cycle.');
}

/** Decides every condition, and gives the way to look one up. */
export function decideConditions(section: JsonObject, template: Declarations, problems: Problem[]) {
  const decided = new Map<string, Truth>();
  // Each waits for the next. A stack of our own, because a chain of conditions can be longer than the call stack.
  const pending: string[] = [];
  const started = new Set<string>();

  /** Decides `name`, or else gives the condition that has to be decided first. */
  function decide(name: string): string | undefined {
    let first: string | undefined;
    const condition = (other: string): Truth => {
      const truth = decided.get(other);
      if (truth !== undefined) return truth;
      if (!Object.hasOwn(section, other)) throw undeclared(other, section);
      if (started.has(other)) throw circular(other, pending);
      first ??= other;
      return new Unknown(other);
    };
    const found: Problem[] = [];
    const at = placeOf(template.input, name);
    const evaluation = whileBinding({ ...template, condition }, 'a condition', at, found, ['Conditions', name]);
    const truth = truthOf(own(section, name) ?? null, evaluation, CONDITION_TESTS);
    if (first !== undefined) return first;
    evaluation.attempt(() => known(truth, `the condition ${quoted(name)}`));
    problems.push(...found);
    decided.set(name, truth);
    return undefined;
  }

  for (const name of Object.keys(section)) {
    let current = decided.has(name) ? undefined : name;
    while (current !== undefined) {
      started.add(current);
      pending.push(current);
      const first = decide(current);
      if (first === undefined) pending.pop();
      current = first ?? pending.pop();
    }
  }

  return (name: string): Truth => {
    const truth = decided.get(name);
    if (truth === undefined) throw undeclared(name, section);
    return truth;
  };
}

/** The `Condition` of a resource or an output. It always holds where there is none. */
export function guardOf(entry: JsonObject, evaluation: Evaluation): { name: string; holds: Truth } {
  if (entry.Condition === undefined) return { name: '', holds: true };
  const name = evaluation.attempt(() => evaluation.literal(entry.Condition, 'the Condition'));
  if (name instanceof Unknown) return { name: '', holds: name };
  return { name, holds: evaluation.attempt(() => evaluation.template.condition(name)) };
}

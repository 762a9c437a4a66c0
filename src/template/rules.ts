import { CrowflyError, type Problem, throwIfAny } from '../core/errors.ts';
import type { Json, JsonObject } from '../core/json.ts';
import type { Declarations } from './declarations.ts';
import { Evaluation, known, wrongKind } from './evaluation.ts';
import { quoted, strayKeys } from './faults.ts';
import { RULE_TESTS, truthOf } from './intrinsics/logic.ts';
import { RULE_INTRINSICS } from './intrinsics/table.ts';
import { entryObject, placeOf } from './outline.ts';
import { isBootstrapVersion } from './parameters.ts';
import { readText } from './scalars.ts';

function checkAssertion(rule: string, node: Json, evaluation: Evaluation): void {
  const assertion = entryObject(node, 'an assertion');
  throwIfAny(strayKeys(assertion, ['Assert', 'AssertDescription'], 'assertion attribute'));
  if (assertion.Assert === undefined) throw wrongKind('the Assert of an assertion', 'a test', undefined);
  if (known(truthOf(assertion.Assert, evaluation, RULE_TESTS), rule)) return;
  throw new CrowflyError({
    code: 'rule-failed',
    summary: `${rule} refuses these parameters`,
    detail: readText(assertion.AssertDescription),
    next: 'Give values that satisfy it, with --parameters.',
  });
}

function checkRule(name: string, node: Json, evaluation: Evaluation): void {
  const rule = `the rule ${quoted(name)}`;
  const declaration = entryObject(node, rule);
  throwIfAny(strayKeys(declaration, ['RuleCondition', 'Assertions'], 'rule attribute'));
  const { RuleCondition: condition = true, Assertions: assertions = [] } = declaration;
  if (!Array.isArray(assertions)) throw wrongKind(`the Assertions of ${rule}`, 'a list', assertions);
  if (!known(truthOf(condition, evaluation, RULE_TESTS), rule)) return;
  for (const assertion of assertions) evaluation.attempt(() => checkAssertion(rule, assertion, evaluation));
}

export function checkRules(section: JsonObject, template: Declarations, problems: Problem[]): void {
  const { input, parameters } = template;
  const bootstrapped = [...parameters].some(([name, { type }]) => isBootstrapVersion(name, type));
  for (const [name, node] of Object.entries(section)) {
    if (bootstrapped && name === 'CheckBootstrapVersion') continue;
    const at = placeOf(input, name);
    const setting = { template, functions: RULE_INTRINSICS, outside: input.outside, reach: 'a rule', at, problems };
    const evaluation = new Evaluation(setting, ['Rules', name]);
    evaluation.attempt(() => checkRule(name, node, evaluation));
  }
}

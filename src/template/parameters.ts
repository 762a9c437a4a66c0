import { collecting, CrowflyError, type Problem, throwIfAny } from '../core/errors.ts';
import { type Json, type JsonObject, own } from '../core/json.ts';
import { didYouMean } from '../core/nearest.ts';
import { holdsSecret, MASK } from '../core/secret-text.ts';
import { Unknown, type Value } from '../core/value.ts';
import type { TemplateInput } from './bound-template.ts';
import { CONSTRAINT_KEYS, constraintsOf } from './constraints.ts';
import type { Parameter } from './declarations.ts';
import { fault, quoted, strayKeys } from './faults.ts';
import { checkLogicalId, entryObject, placeOf } from './outline.ts';
import { isInventoryType, type ParameterType, parseParameterType } from './parameter-types.ts';
import { readBoolean, readText } from './scalars.ts';
import type { Outside } from './scope.ts';
import { derive, forgedSeal, isSealed, reveal, seal, SEALED_PREFIX } from './sealing.ts';
import { Awaited, gapsIn, type Text } from './unknowns.ts';

const KEYS = ['Type', 'Default', 'Description', 'NoEcho', 'ConstraintDescription', ...CONSTRAINT_KEYS];

/** A parameter with the text that it was given: sealed if it is secret, and an SSM name if its type says so. */
interface Given {
  readonly name: string;
  readonly declaration: JsonObject;
  readonly type: ParameterType;
  readonly secret: boolean;
  readonly text: string;
  /** A parent gave it, and not the user. */
  readonly passed: boolean;
}

const itemsOf = (text: string) => text.split(',').map((item) => item.trim());

const supplyHint = (name: string, passed: boolean) =>
  passed ? `set ${name} in the nested stack's parameters` : `--parameters ${name}=VALUE`;

/** CDK adds this one for a check of its own bootstrap stack, which crowfly does not use. */
export const isBootstrapVersion = (name: string, type: ParameterType | undefined) =>
  name === 'BootstrapVersion' && type?.fromSsm === true;

function readSsm({ name, text, secret }: Given, outside: Outside): Text {
  const selector = reveal(outside, text);
  if (selector instanceof Unknown) return selector;
  if (!secret) return outside.ssmParameter(selector);
  try {
    const value = outside.ssmParameter(selector);
    return value instanceof Unknown ? new Unknown(name) : seal(outside, value);
  } catch (error) {
    if (!(error instanceof CrowflyError)) throw error;
    // The refusal would show the NoEcho name.
    throw fault(
      error.code,
      `the SSM parameter that the parameter ${name} names cannot be read`,
      'Check that it exists and is a String or StringList.',
    );
  }
}

function valueOf(given: Given, outside: Outside): Value {
  const text = given.type.fromSsm ? readSsm(given, outside) : given.text;
  if (!given.type.list || text instanceof Unknown) return text;
  return derive(outside, given.name, [text], itemsOf);
}

/** For an SSM type, CloudFormation checks the name that is given, not the value behind it. */
function checkValue({ name, declaration, type, secret, text, passed }: Given, outside: Outside): void {
  const constraints = constraintsOf(name, declaration, type, secret);
  // What a parent names may be yet to be made.
  const mustExist = !passed && !type.fromSsm && isInventoryType(type.item);
  if (constraints.length === 0 && !mustExist) return;
  const plain = reveal(outside, text);
  if (plain instanceof Unknown || (passed && holdsSecret(plain))) return;

  const items = type.list && !type.fromSsm ? itemsOf(plain) : [plain];
  const refusal = (item: string, demand: string): Problem => ({
    code: 'bad-parameter',
    summary: `the parameter ${name} must ${demand}, which ${secret ? MASK : quoted(item)} does not`,
    detail: readText(declaration.ConstraintDescription),
    next: `Give it another value: ${supplyHint(name, passed)}.`,
  });
  throwIfAny(
    items.flatMap((item) => {
      const broken = constraints.find((constraint) => !constraint.allows(item));
      return broken ? refusal(item, broken.demand) : [];
    }),
  );

  const found = mustExist ? outside.inventory(type.item, items) : undefined;
  if (found === undefined || found instanceof Unknown) return;
  const missing = items.filter((item) => !found.some(({ id }) => id === item));
  throwIfAny(missing.map((item) => refusal(item, `name an existing ${type.item}`)));
}

function typeOf(name: string, declaration: JsonObject): ParameterType {
  const written = readText(declaration.Type);
  const type = written === undefined ? undefined : parseParameterType(written);
  if (type) return type;
  throw fault(
    'bad-template',
    `the parameter ${name} has ${written === undefined ? 'no Type' : `the unknown Type ${quoted(written)}`}`,
    'Use String, Number, List<Number>, CommaDelimitedList, or an AWS-specific or SSM parameter type.',
  );
}

/** The value that the user chose, in this deploy or an earlier one. */
function chosenValue(name: string, input: TemplateInput): string | undefined {
  const supplied = own(input.suppliedParameters, name);
  if (supplied?.includes(SEALED_PREFIX)) throw forgedSeal(`the value of the parameter ${name}`);
  return supplied ?? own(input.previousParameters, name);
}

function isNoEcho(name: string, declaration: JsonObject): boolean {
  const noEcho = readBoolean(declaration.NoEcho ?? false);
  if (noEcho !== undefined) return noEcho;
  throw fault('bad-template', `the NoEcho of the parameter ${name} is not a boolean`, 'Make it true or false.');
}

function give(name: string, declaration: JsonObject, chosen: string | undefined, input: TemplateInput): Given {
  const { outside } = input;
  const passed = input.passed !== undefined;
  const type = typeOf(name, declaration);
  const noEcho = isNoEcho(name, declaration);
  const fallback = readText(declaration.Default);
  if (fallback === undefined && declaration.Default !== undefined) {
    throw fault('bad-template', `the Default of the parameter ${name} is not text`, 'Write a list with commas: "a,b".');
  }
  const text = chosen ?? fallback;
  if (text === undefined) {
    throw fault(
      'missing-parameter',
      `the parameter ${name} has no value`,
      `Give it a default, or ${supplyHint(name, passed)}.`,
    );
  }
  return {
    name,
    declaration,
    type,
    passed,
    secret: noEcho || isSealed(text),
    text: noEcho ? seal(outside, text) : text,
  };
}

function passedParameter(name: string, declaration: JsonObject, input: TemplateInput): Parameter {
  const type = typeOf(name, declaration);
  const asItIs = !type.list && !isNoEcho(name, declaration);
  if (!input.passed?.names.includes(name)) give(name, declaration, undefined, input);
  const value = (asked: Outside) => {
    const text = input.passed?.text(name, asked);
    if (text instanceof Unknown) {
      return !type.fromSsm && (asItIs || text instanceof Awaited) ? text : new Unknown(gapsIn(text).join(', '));
    }
    const given = give(name, declaration, text, input);
    checkValue(given, asked);
    return valueOf(given, asked);
  };
  return { type, value };
}

export function bindParameters(section: Readonly<Record<string, Json>>, input: TemplateInput, problems: Problem[]) {
  const { outside, stackPath, suppliedParameters } = input;
  const parameters = new Map<string, Parameter>();
  // Defaults are not remembered, so that editing one takes effect.
  const remembered: [string, string][] = [];

  for (const [name, node] of Object.entries(section)) {
    const at = placeOf(input, name);
    parameters.set(name, { value: () => new Unknown(name) });
    collecting(problems, at, () => {
      checkLogicalId(name);
      const declaration = entryObject(node, `the parameter ${name}`);
      problems.push(...strayKeys(declaration, KEYS, 'parameter attribute', at));
      if (input.passed) return void parameters.set(name, passedParameter(name, declaration, input));
      const chosen = chosenValue(name, input);
      const given = give(name, declaration, chosen, input);
      checkValue(given, outside);
      if (given.type.fromSsm && !isBootstrapVersion(name, given.type)) readSsm(given, outside);
      if (chosen !== undefined) remembered.push([name, given.text]);
      parameters.set(name, { type: given.type, value: (asked) => valueOf(given, asked) });
    });
  }

  const names = input.passed?.names ?? Object.keys(suppliedParameters);
  for (const name of names.filter((supplied) => !parameters.has(supplied))) {
    problems.push({
      code: 'unknown-parameter',
      summary: `this stack has no parameter ${quoted(name)}`,
      at: stackPath,
      next: `${didYouMean(name, parameters.keys())}Declare it, or ${input.passed ? 'stop passing it' : 'leave it out of --parameters'}.`,
    });
  }
  return { parameters, remembered: Object.fromEntries(remembered) };
}

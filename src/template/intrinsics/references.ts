import { own } from '../../core/json.ts';
import { didYouMean } from '../../core/nearest.ts';
import type { Value } from '../../core/value.ts';
import type { TemplateInput } from '../bound-template.ts';
import type { Declarations } from '../declarations.ts';
import { type Evaluation, type Intrinsic, malformed, operandsOf } from '../evaluation.ts';
import { fault, quoted } from '../faults.ts';
import { type Text, unknownResult } from '../unknowns.ts';

const PSEUDO_PARAMETERS: Readonly<Record<string, (input: TemplateInput) => Value | undefined>> = {
  'AWS::AccountId': ({ environment }) => environment.account,
  'AWS::NotificationARNs': () => [],
  'AWS::NoValue': () => undefined,
  'AWS::Partition': ({ environment }) => environment.partition,
  'AWS::Region': ({ environment }) => environment.region,
  'AWS::StackId': ({ stackId }) => stackId,
  'AWS::StackName': ({ stackName }) => stackName,
  'AWS::URLSuffix': ({ environment }) => environment.urlSuffix,
};

/** Throws unless the resource will be deployed. `referrer` is such as `DependsOn`. */
export function checkResource(template: Declarations, logicalId: string, referrer: string): void {
  if (!template.resources.has(logicalId)) {
    throw fault(
      'unresolved-reference',
      `${referrer} names ${quoted(logicalId)}, which is not a resource of this stack`,
      `${didYouMean(logicalId, template.resources)}Declare it, or remove the reference.`,
    );
  }
  const reason = template.dropped.get(logicalId);
  if (reason !== undefined) {
    throw fault(
      'unresolved-reference',
      `${referrer} names ${quoted(logicalId)}, which is not deployed because ${reason}`,
      'Put the reference under the same condition, or remove it.',
    );
  }
}

function scopeFor(evaluation: Evaluation, logicalId: string, referrer: string) {
  checkResource(evaluation.template, logicalId, referrer);
  return evaluation.scope(`the resource ${quoted(logicalId)}`);
}

export function valueOfName(evaluation: Evaluation, name: string, referrer: string): Value | undefined {
  const { input, parameters, resources } = evaluation.template;
  const pseudo = own(PSEUDO_PARAMETERS, name);
  if (pseudo) return pseudo(input);
  const parameter = parameters.get(name);
  if (parameter) return parameter.value(evaluation.outside);
  if (resources.has(name)) return scopeFor(evaluation, name, referrer).ref(name);
  const hint = didYouMean(name, [...Object.keys(PSEUDO_PARAMETERS), ...parameters.keys(), ...resources]);
  throw fault(
    'unresolved-reference',
    `${referrer} names ${quoted(name)}, which is neither a parameter nor a resource of this stack`,
    `${hint}Declare it, or ${referrer === 'Fn::Sub' ? 'write ${!...} to keep the text as it is' : 'remove the reference'}.`,
  );
}

export function valueOfAttribute(evaluation: Evaluation, logicalId: string, name: Text, referrer: string): Value {
  const scope = scopeFor(evaluation, logicalId, referrer);
  if (typeof name === 'string') return scope.attribute(logicalId, name);
  // Whichever attribute it turns out to be, the resource is a dependency.
  return unknownResult('Fn::GetAtt', [scope.ref(logicalId), name]);
}

/** `Db.Endpoint.Address` is the attribute `Endpoint.Address` of `Db`. */
export function splitAttribute(text: string): [logicalId: string, attribute: string] | undefined {
  const dot = text.indexOf('.');
  return dot > 0 && dot < text.length - 1 ? [text.slice(0, dot), text.slice(dot + 1)] : undefined;
}

export const ref: Intrinsic = (argument, evaluation) =>
  valueOfName(evaluation, evaluation.literal(argument, 'the name in Ref'), 'Ref');

export const getAtt: Intrinsic = (argument, evaluation) => {
  const written = typeof argument === 'string' ? splitAttribute(argument) : argument;
  if (written === undefined) throw malformed('Fn::GetAtt', '"resource.attribute"');
  const [resource, attribute] = operandsOf('Fn::GetAtt', written, ['resource', 'attribute']);
  const name = evaluation.name(attribute, 'the attribute in Fn::GetAtt');
  return valueOfAttribute(evaluation, evaluation.literal(resource, 'the resource in Fn::GetAtt'), name, 'Fn::GetAtt');
};

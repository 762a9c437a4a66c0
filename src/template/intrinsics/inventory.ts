import { type Json, own } from '../../core/json.ts';
import { Unknown } from '../../core/value.ts';
import { asText, type Evaluation, type Intrinsic, operandsOf } from '../evaluation.ts';
import { fault, quoted } from '../faults.ts';
import { isInventoryType, READABLE_ATTRIBUTES } from '../parameter-types.ts';
import { reveal } from '../sealing.ts';
import { allKnown, unknownResult } from '../unknowns.ts';

function inventoryType(node: Json, evaluation: Evaluation, functionName: string): string {
  const type = evaluation.literal(node, `the type in ${functionName}`);
  if (isInventoryType(type)) return type;
  throw fault(
    'bad-expression',
    `${functionName} cannot list ${quoted(type)}`,
    'Give an AWS-specific parameter type, such as AWS::EC2::VPC::Id.',
  );
}

function attributeOf(type: string, node: Json, evaluation: Evaluation, functionName: string): string {
  const attribute = evaluation.literal(node, `the attribute in ${functionName}`);
  const readable = own(READABLE_ATTRIBUTES, type);
  if (readable && (readable.includes(attribute) || attribute.startsWith('Tags.'))) return attribute;
  throw fault(
    'bad-expression',
    `${functionName} cannot read ${quoted(attribute)} of ${type}`,
    readable
      ? `Use one of ${[...readable, 'Tags.<key>'].join(', ')}.`
      : `Only these types have attributes: ${Object.keys(READABLE_ATTRIBUTES).join(', ')}.`,
  );
}

export const refAll: Intrinsic = (argument, evaluation) => {
  const items = evaluation.outside.inventory(inventoryType(argument, evaluation, 'Fn::RefAll'));
  return items instanceof Unknown ? items : items.map(({ id }) => id);
};

export const valueOfAll: Intrinsic = (argument, evaluation) => {
  const [typeNode, attributeNode] = operandsOf('Fn::ValueOfAll', argument, ['type', 'attribute']);
  const type = inventoryType(typeNode, evaluation, 'Fn::ValueOfAll');
  const attribute = attributeOf(type, attributeNode, evaluation, 'Fn::ValueOfAll');
  const items = evaluation.outside.inventory(type);
  return items instanceof Unknown ? items : items.flatMap(({ attributes }) => own(attributes, attribute) ?? []);
};

export const valueOf: Intrinsic = (argument, evaluation) => {
  const [nameNode, attributeNode] = operandsOf('Fn::ValueOf', argument, ['parameter', 'attribute']);
  const name = evaluation.literal(nameNode, 'the parameter in Fn::ValueOf');
  const parameter = evaluation.template.parameters.get(name);
  if (!parameter) {
    throw fault('unresolved-reference', `Fn::ValueOf names ${quoted(name)}, which is not a parameter`, 'Declare it.');
  }
  const value = parameter.value(evaluation.outside);
  if (!parameter.type) return value;
  const attribute = attributeOf(parameter.type.item, attributeNode, evaluation, 'Fn::ValueOf');
  const written = [value].flat().map((id) => asText(id, 'the parameter in Fn::ValueOf'));
  const ids = written.map((id) => reveal(evaluation.outside, id));
  if (!allKnown(ids)) return unknownResult('Fn::ValueOf', ids);
  const items = evaluation.outside.inventory(parameter.type.item, ids);
  if (items instanceof Unknown) return items;

  const found = ids.map((id) => own(items.find((item) => item.id === id)?.attributes, attribute));
  if (!found.every((one) => one !== undefined)) {
    throw fault(
      'rule-failed',
      `what the parameter ${name} names has no ${quoted(attribute)}`,
      'Give the parameter a value that has it.',
    );
  }
  return parameter.type.list ? found : found[0];
};

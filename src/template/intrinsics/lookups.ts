import { isObject, own } from '../../core/json.ts';
import { Unknown } from '../../core/value.ts';
import { asName, type Intrinsic, malformed } from '../evaluation.ts';
import { allKnown, unknownResult } from '../unknowns.ts';

const ADDRESS_KEYS = ['StackName', 'OutputName', 'Region', 'RoleArn'];

export const getAzs: Intrinsic = (argument, evaluation) => {
  const region = evaluation.name(argument, 'the region of Fn::GetAZs');
  if (region instanceof Unknown) return unknownResult('Fn::GetAZs', region);
  return evaluation.outside.zones(region || evaluation.template.input.environment.region);
};

export const importValue: Intrinsic = (argument, evaluation) => {
  const scope = evaluation.scope('Fn::ImportValue');
  const what = 'the name in Fn::ImportValue';
  const name = evaluation.upFront(what).name(argument, what);
  return name instanceof Unknown ? unknownResult('Fn::ImportValue', name) : scope.importValue(name);
};

export const getStackOutput: Intrinsic = (argument, evaluation) => {
  const scope = evaluation.scope('Fn::GetStackOutput');
  const refuse = () =>
    malformed('Fn::GetStackOutput', '{StackName, OutputName, Region (optional), RoleArn (optional)}');
  if (!isObject(argument) || Object.keys(argument).some((key) => !ADDRESS_KEYS.includes(key))) throw refuse();
  const field = (key: string) => {
    const node = own(argument, key);
    const value = node === undefined ? node : evaluation.value(node);
    return value === undefined ? '' : asName(value, `the ${key} of Fn::GetStackOutput`);
  };
  const fields = ADDRESS_KEYS.map(field);
  if (!allKnown(fields)) return unknownResult('Fn::GetStackOutput', fields);
  const [stackName, outputName, region, roleArn] = fields;
  if (!stackName || !outputName) throw refuse();
  return scope.stackOutput({ stackName, outputName, ...(region && { region }), ...(roleArn && { roleArn }) });
};

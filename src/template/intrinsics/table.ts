import type { Intrinsic } from '../evaluation.ts';
import { findInMap, fnIf, length, select } from './choice.ts';
import { cidr } from './cidr.ts';
import { refAll, valueOf, valueOfAll } from './inventory.ts';
import { RULE_TESTS } from './logic.ts';
import { getAzs, getStackOutput, importValue } from './lookups.ts';
import { getAtt, ref } from './references.ts';
import { base64, join, split, sub, toJsonString } from './text.ts';

/** The functions that give a value. Those that give true or false are in logic.ts. */
export const INTRINSICS: Readonly<Record<string, Intrinsic>> = {
  Ref: ref,
  'Fn::Base64': base64,
  'Fn::Cidr': cidr,
  'Fn::FindInMap': findInMap,
  'Fn::GetAtt': getAtt,
  'Fn::GetAZs': getAzs,
  'Fn::GetStackOutput': getStackOutput,
  'Fn::If': fnIf,
  'Fn::ImportValue': importValue,
  'Fn::Join': join,
  'Fn::Length': length,
  'Fn::Select': select,
  'Fn::Split': split,
  'Fn::Sub': sub,
  'Fn::ToJsonString': toJsonString,
};

export const RULE_INTRINSICS: Readonly<Record<string, Intrinsic>> = {
  ...INTRINSICS,
  'Fn::RefAll': refAll,
  'Fn::ValueOf': valueOf,
  'Fn::ValueOfAll': valueOfAll,
};

export const FUNCTION_NAMES: ReadonlySet<string> = new Set(Object.keys({ ...RULE_INTRINSICS, ...RULE_TESTS }));

import type { LocalOptions } from '../../actions/local/types.ts';
import type { Context } from '../command.ts';
import { type Flags, type Reader, usageError, type Values } from './flag.ts';
import { appFlags, awsFlags, planFlags } from './shared.ts';

const stackName: Reader<string | true> = { placeholder: 'name', optional: true, read: (name) => name || true };

export const localFlags = {
  fromState: { help: 'take names and secrets from the stack that crowfly deployed (the default with --sandbox)' },
  fromCfnStack: { takes: stackName, help: 'take them from the stack that CloudFormation deployed' },
  parameters: planFlags.parameters,
  ...appFlags,
  ...awsFlags,
} satisfies Flags;

export function localOptions(values: Values<typeof localFlags>, { common }: Context): LocalOptions {
  return { ...values, ...common, fromState: values.fromState ?? (values.sandbox && !values.fromCfnStack) };
}

/** The construct path that the command was given, if any. */
export function soleTarget({ operands = [] }: Context): string | undefined {
  if (operands.length <= 1) return operands[0];
  throw usageError(`there are ${operands.length} targets`, 'name one, and quote its path if that has spaces.');
}

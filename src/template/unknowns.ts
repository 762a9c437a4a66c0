import { unique } from '../core/collections.ts';
import { maskSealed } from '../core/secret-text.ts';
import { Unknown, type Value } from '../core/value.ts';

export type Text = string | Unknown;

/** Text that is known apart from some gaps. Its `source` is that text, with `${Orders.Arn}` for each gap. */
export class PartialText extends Unknown {
  constructor(
    source: string,
    readonly gaps: readonly string[],
  ) {
    super(maskSealed(source));
  }
}

/**
 * A parameter that a parent takes from a resource yet to be made. Templates test for an empty one to see whether it was
 * given, and an id or ARN is not empty. Whoever counts on that says so, and it is checked once the value is there.
 */
export class Awaited extends Unknown {
  constructor(
    source: string,
    readonly takeAsFilled: () => void,
  ) {
    super(source);
  }
}

/** What the unknown parts of a value wait for. */
export function gapsIn(value: Value | undefined): string[] {
  if (value instanceof PartialText) return [...value.gaps];
  if (value instanceof Unknown) return [value.source];
  return typeof value === 'object' && value !== null ? unique(Object.values(value).flatMap(gapsIn)) : [];
}

export function withPlaceholders(text: Text): string {
  if (typeof text === 'string') return text;
  return text instanceof PartialText ? text.source : `\${${text.source}}`;
}

/** The result of a function that cannot be worked out yet, such as `Fn::Split(Orders.Arn)`. */
export const unknownResult = (functionName: string, operands: Value) =>
  new Unknown(`${functionName}(${gapsIn(operands).join(', ')})`);

export const allKnown = (texts: readonly Text[]): texts is string[] => texts.every((text) => typeof text === 'string');

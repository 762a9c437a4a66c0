/**
 * Services that match a pattern against the whole value. Models do not say which do, so other services' patterns
 * need only match a part, as Smithy defines it.
 */
const MATCH_WHOLE_VALUE = new Set([
  'cloudformation',
  'dynamodb',
  'events',
  'iam',
  'kms',
  'lambda',
  'logs',
  'secretsmanager',
  'ssm',
  'sts',
]);

/** Java's syntax that JavaScript would accept with another meaning: `\A`, `\Q`, `[a&&b]`, `[a[b]]`. */
const MISREAD = /\\[AEGHQRVXZaehz]|\\x\{|&&|\[(?:\\.|[^\]\\])*\[/;

/** A model's Java pattern as a JavaScript one, unless JavaScript cannot express it. */
export function compilePattern(service: string, pattern: string): RegExp | undefined {
  if (MISREAD.test(pattern)) return undefined;
  const isPrefix = pattern.startsWith('^') && !pattern.includes('$');
  const source = MATCH_WHOLE_VALUE.has(service) && !isPrefix ? `^(?:${pattern})$` : pattern;
  // Unicode mode is closest to Java but refuses needless escapes. Without it, \p{L} would be plain text.
  for (const flags of /\\p/i.test(pattern) ? ['su'] : ['su', 's']) {
    try {
      return new RegExp(source, flags);
    } catch {
      continue;
    }
  }
  return undefined;
}

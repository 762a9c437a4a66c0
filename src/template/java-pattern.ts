import { runInNewContext } from 'node:vm';
import { SECOND } from '../core/clock.ts';
import { isObject, own } from '../core/json.ts';

const POSIX_CLASSES: Readonly<Record<string, string>> = {
  Alnum: 'A-Za-z0-9',
  Alpha: 'A-Za-z',
  ASCII: '\\x00-\\x7f',
  Blank: ' \\t',
  Cntrl: '\\x00-\\x1f\\x7f',
  Digit: '0-9',
  Graph: '!-~',
  Lower: 'a-z',
  Print: ' -~',
  Punct: '!-\\/:-@\\[-`\\{-~',
  Space: ' \\t-\\r',
  Upper: 'A-Z',
  XDigit: '0-9A-Fa-f',
};

const ANCHORS: Readonly<Record<string, string>> = { '\\A': '^', '\\z': '$', '\\Z': '(?=\\n?$)' };

const TOKEN = /\\Q.*?(?:\\E|$)|\\[pP]\{\w+\}|\\.|\{\d+(?:,\d*)?\}|&&|./gsu;

const literally = (text: string) => text.replace(/\W/gu, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`);

function translateEscape(token: string, inClass: boolean): string {
  if (token.startsWith('\\Q')) return literally(token.slice(2).replace(/\\E$/, ''));
  const posix = token.startsWith('\\p{') ? own(POSIX_CLASSES, token.slice(3, -1)) : undefined;
  if (posix) return inClass ? posix : `[${posix}]`;
  return own(ANCHORS, token) ?? (/^\\[a-z\d]/i.test(token) ? token : literally(token.slice(1)));
}

/**
 * A test for whole matches of a Java regular expression, which is what AllowedPattern holds. Undefined when the pattern
 * is invalid, or uses what JavaScript would read differently, such as intersections and possessive quantifiers.
 */
export function wholeMatchOf(pattern: string): RegExp | undefined {
  const [prefix = '', flags = ''] = /^\(\?([ims]+)\)/.exec(pattern) ?? [];
  const tokens = pattern.slice(prefix.length).match(TOKEN) ?? [];
  const isShorthand = (token = '') => /^\\([dsw]$|p\{)/i.test(token);
  let inClass = false;
  let source = '';
  for (const [i, token] of tokens.entries()) {
    if (inClass && (token === '[' || token === '&&')) return undefined;
    // In these places Java reads the character as itself, where JavaScript's strict syntax wants it escaped.
    const isPlain = inClass
      ? token === '-' && (isShorthand(tokens[i - 1]) || isShorthand(tokens[i + 1]))
      : token === ']' || token === '}';
    if (token.startsWith('\\')) source += translateEscape(token, inClass);
    else source += isPlain ? literally(token) : token;
    if (token === '[' || token === ']') inClass = token === '[';
  }
  try {
    return new RegExp(`(?<![^])(?:${source})(?![^])`, `${flags}u`);
  } catch {
    return undefined;
  }
}

/** Undefined when the pattern backtracks for too long. Only a script's time limit can interrupt a match. */
export function matchesInTime(expression: RegExp, text: string): boolean | undefined {
  try {
    return runInNewContext('expression.test(text)', { expression, text }, { timeout: SECOND }) === true;
  } catch (error) {
    if (isObject(error) && error.code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return undefined;
    throw error;
  }
}

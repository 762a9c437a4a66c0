// The part of JSONPath that names one node, such as `$.orders[0].id`.
import { isObject, type Json, type JsonObject, own } from '../../../core/json.ts';

/** An error as a state machine sees it: Retry and Catch match its name. */
export class StateError extends Error {
  constructor(
    readonly error: string | undefined,
    override readonly cause?: string,
  ) {
    super(error);
  }
}

export const unsupported = (what: string) => new StateError('States.Runtime', `The sandbox does not run ${what}`);

function stepsOf(path: string): string[] {
  if (!/^\$(\.[\w-]+|\[\d+\])*$/.test(path)) throw unsupported(`the path or function ${path}`);
  return path.match(/[\w-]+/g) ?? [];
}

/** `null` selects nothing, which is an empty object. */
export function select(data: Json, path: string | null = '$'): Json {
  if (path === null) return {};
  return stepsOf(path).reduce((node, step) => {
    const child = typeof node === 'object' && node !== null ? own(node as JsonObject, step) : undefined;
    if (child === undefined) throw new StateError('States.Runtime', `The JSONPath '${path}' could not be found`);
    return child;
  }, data);
}

/** `data` with `result` at `path`. `null` discards the result. */
export function placed(data: Json, result: Json, path: string | null = '$'): Json {
  const put = (node: Json, [step, ...rest]: string[]): Json => {
    if (step === undefined) return result;
    if (!isObject(node)) throw new StateError('States.ResultPathMatchFailure', `Unable to apply ResultPath '${path}'`);
    return { ...node, [step]: put(own(node, step) ?? {}, rest) };
  };
  return path === null ? data : put(data, stepsOf(path));
}

/** A payload template, with each field whose name ends in `.$` taken from `data`. */
export function filled(template: Json, data: Json): Json {
  if (Array.isArray(template)) return template.map((item) => filled(item, data));
  if (!isObject(template)) return template;
  return Object.fromEntries(
    Object.entries(template).map(([name, value]) =>
      name.endsWith('.$') && typeof value === 'string'
        ? [name.slice(0, -2), select(data, value)]
        : [name, filled(value, data)],
    ),
  );
}

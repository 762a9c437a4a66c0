// Text in a resource's properties that asks the sandbox for a failure or a delay. docs/sandbox.md gives the forms.
import { HandlerErrorCode, type Operation } from '@aws-sdk/client-cloudcontrol';
import { SECOND } from '../../core/clock.ts';
import { type JsonObject, stringsIn } from '../../core/json.ts';
import { HandlerFailure } from './handler.ts';
import { invalid } from './validation.ts';

const DIRECTIVE = /sandbox-(fail|delay):[\w:]*/g;
const FAIL = new RegExp(
  `^sandbox-fail:(create|update|delete):(${Object.values(HandlerErrorCode).join('|')})(?::(\\d+))?$`,
);
const DELAY = /^sandbox-delay:(create|update|delete):(\d{1,4})$/;

const directivesIn = (properties: JsonObject) => stringsIn(properties).flatMap((text) => text.match(DIRECTIVE) ?? []);

const matching = (form: RegExp, operation: Operation, properties: JsonObject) =>
  directivesIn(properties)
    .map((directive) => form.exec(directive))
    .find((match) => match?.[1] === operation.toLowerCase());

export function checkDirectives(properties: JsonObject): void {
  const slip = directivesIn(properties).find((directive) => !FAIL.test(directive) && !DELAY.test(directive));
  const forms = 'sandbox-fail:<operation>:<ErrorCode>[:<times>] or sandbox-delay:<operation>:<seconds>';
  if (slip) throw invalid(`The sandbox does not understand "${slip}". Write ${forms}.`);
}

export const delayAskedFor = (operation: Operation, properties: JsonObject) =>
  Number(matching(DELAY, operation, properties)?.[2] ?? 0) * SECOND;

export class RequestedFailures {
  readonly #counts = new Map<string, number>();

  /** Counted by type, not by resource: each attempt at a create may have another identifier. */
  take(type: string, operation: Operation, properties: JsonObject, id?: string): HandlerFailure | undefined {
    const [directive, , code, times = Infinity] = matching(FAIL, operation, properties) ?? [];
    if (!directive) return undefined;
    const key = `${type} ${directive}`;
    const count = this.#counts.get(key) ?? 0;
    this.#counts.set(key, count + 1);
    const message = `The resource asks for this failure with "${directive}"`;
    return count < Number(times) ? new HandlerFailure(code as HandlerErrorCode, message, id) : undefined;
  }
}

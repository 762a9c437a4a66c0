// Runs a state machine that is a chain of Lambda tasks, with their Retry and Catch.
import type { InvocationResponse } from '@aws-sdk/client-lambda';
import { SECOND, systemClock } from '../../../core/clock.ts';
import { isObject, type Json, own } from '../../../core/json.ts';
import { type GapCall, ServiceError } from '../gap.ts';
import { filled, placed, select, StateError, unsupported } from './executions-paths.ts';

interface Handler {
  readonly ErrorEquals: readonly string[];
}

interface Retrier extends Handler {
  readonly IntervalSeconds?: number;
  readonly MaxAttempts?: number;
  readonly BackoffRate?: number;
  readonly MaxDelaySeconds?: number;
}

interface Transition {
  readonly Next?: string;
  readonly ResultPath?: string | null;
}

interface State extends Transition {
  readonly Type: string;
  readonly Resource?: string;
  readonly InputPath?: string | null;
  readonly OutputPath?: string | null;
  readonly Parameters?: Json;
  readonly ResultSelector?: Json;
  readonly Result?: Json;
  readonly Error?: string;
  readonly Cause?: string;
  readonly Retry?: readonly Retrier[];
  readonly Catch?: readonly (Handler & Transition)[];
}

export interface Definition {
  readonly StartAt: string;
  readonly States: Readonly<Record<string, State>>;
}

interface Context {
  readonly sandbox: GapCall['sandbox'];
  readonly signal: AbortSignal;
}

/** Any other field would change what a state does, so it must not be passed over. */
const KNOWN_FIELDS =
  /^(Type|Comment|Next|End|Resource|(Input|Result|Output)Path|Parameters|Result|ResultSelector|Error|Cause|Retry|Catch)$/;

function matching<T extends Handler>(handlers: readonly T[] = [], failure: unknown): T | undefined {
  if (!(failure instanceof StateError) || failure.error === 'States.Runtime') return undefined;
  const names = ['States.ALL', 'States.TaskFailed', failure.error];
  return handlers.find(({ ErrorEquals }) => ErrorEquals.some((name) => names.includes(name)));
}

async function invoke({ sandbox }: Context, FunctionName: Json | undefined, event: Json = {}) {
  const request = { FunctionName, Payload: JSON.stringify(event) };
  const { Payload, FunctionError, ...reply } = await sandbox<InvocationResponse>('Invoke', request, 'lambda').catch(
    (error: unknown) => {
      throw error instanceof ServiceError ? new StateError(`Lambda.${error.code}`, error.message) : error;
    },
  );
  const text = Buffer.from(Payload ?? []).toString();
  const result = JSON.parse(text) as Json;
  if (!FunctionError) return { ...reply, Payload: result };
  throw new StateError(
    isObject(result) && typeof result.errorType === 'string' ? result.errorType : 'Lambda.Unknown',
    text,
  );
}

async function task(context: Context, { Resource = '' }: State, input: Json): Promise<Json> {
  if (Resource.split(':')[2] === 'lambda') return (await invoke(context, Resource, input)).Payload;
  if (!Resource.endsWith(':::lambda:invoke') || !isObject(input)) throw unsupported(`the task ${Resource}`);
  const { FunctionName, Payload, ...others } = input;
  if (Object.keys(others).length > 0) throw unsupported(`lambda:invoke with ${Object.keys(others).join(', ')}`);
  return invoke(context, FunctionName, Payload);
}

async function retried(context: Context, state: State, input: Json): Promise<Json> {
  const retries = new Map<Retrier, number>();
  for (;;) {
    try {
      return await task(context, state, input);
    } catch (error) {
      const retrier = matching(state.Retry, error);
      if (!retrier) throw error;
      const { IntervalSeconds = 1, MaxAttempts = 3, BackoffRate = 2, MaxDelaySeconds = Infinity } = retrier;
      const made = retries.get(retrier) ?? 0;
      if (made >= MaxAttempts) throw error;
      retries.set(retrier, made + 1);
      await systemClock.sleep(
        Math.min(IntervalSeconds * BackoffRate ** made, MaxDelaySeconds) * SECOND,
        context.signal,
      );
    }
  }
}

async function step(context: Context, state: State, data: Json): Promise<{ output: Json; next?: string }> {
  if (!['Task', 'Pass', 'Succeed', 'Fail'].includes(state.Type)) throw unsupported(`${state.Type} states`);
  const unknown = Object.keys(state).find((field) => !KNOWN_FIELDS.test(field));
  if (unknown) throw unsupported(`states with ${unknown}`);
  if (state.Type === 'Fail') throw new StateError(state.Error, state.Cause);
  const shaped = (template: Json | undefined, value: Json) =>
    template === undefined ? value : filled(template, value);
  try {
    const input = shaped(state.Parameters, select(data, state.InputPath));
    const { Result = input } = state;
    const result = state.Type === 'Task' ? shaped(state.ResultSelector, await retried(context, state, input)) : Result;
    return { output: select(placed(data, result, state.ResultPath), state.OutputPath), next: state.Next };
  } catch (error) {
    const catcher = matching(state.Catch, error);
    if (!catcher || !(error instanceof StateError)) throw error;
    const caught = { Error: error.error ?? null, Cause: error.cause ?? null };
    return { output: placed(data, caught, catcher.ResultPath), next: catcher.Next };
  }
}

/** Gives the output, or throws the StateError that ended the execution. */
export async function interpret(context: Context, definition: Definition, input: Json): Promise<Json> {
  if ('QueryLanguage' in definition && definition.QueryLanguage === 'JSONata') throw unsupported('JSONata');
  let output = input;
  for (let next: string | undefined = definition.StartAt; next !== undefined;) {
    // A loop of Pass states must not starve the sandbox.
    await systemClock.sleep(0, context.signal);
    const state: State | undefined = own(definition.States, next);
    if (!state) throw new StateError('States.Runtime', `There is no state called ${next}`);
    ({ output, next } = await step(context, state, output));
  }
  return output;
}

// Runs a template's macros in CloudFormation's order: the deepest first, and the Transform section last.
import { randomUUID } from 'node:crypto';
import type { Environment } from '../../core/environment.ts';
import { isObject, type Json, type JsonObject } from '../../core/json.ts';
import type { GapCall, Host } from '../gaps/gap.ts';
import { translateServerless } from './serverless.ts';

export type Parameters = Record<string, string | string[]>;

export interface MacroContext {
  readonly call: Pick<GapCall, 'moto' | 'sandbox' | 'endpoint'>;
  readonly host: Host;
  readonly environment: Environment;
  readonly parameters: Parameters;
  /** The function of the macro that a stack declares under this name. */
  functionOf(name: string): string | undefined;
}

async function invokeMacro(name: string, params: Json, fragment: Json, context: MacroContext): Promise<Json> {
  const { account: accountId, region } = context.environment;
  const transformId = `${accountId}::${name}`;
  const FunctionName = context.functionOf(name);
  if (!FunctionName) throw new Error(`No transform named ${transformId} found.`);
  const requestId = randomUUID();
  const event = {
    accountId,
    region,
    transformId,
    requestId,
    fragment,
    params,
    templateParameterValues: context.parameters,
  };
  const request = { FunctionName, Payload: Buffer.from(JSON.stringify(event)) };
  const { Payload } = await context.call.sandbox<{ Payload: Uint8Array }>('Invoke', request, 'lambda');
  const answer = (JSON.parse(Buffer.from(Payload).toString()) ?? {}) as {
    status?: string;
    requestId?: string;
    fragment?: Json;
    errorMessage?: string;
  };
  if (answer.status?.toLowerCase() !== 'success') {
    throw new Error(
      `Transform ${transformId} failed ${answer.errorMessage ? `with: ${answer.errorMessage}` : 'without an error message.'}`,
    );
  }
  if (answer.requestId !== requestId || answer.fragment === undefined)
    throw new Error(`Received malformed response from transform ${transformId}`);
  return answer.fragment;
}

async function applyCalls(calls: Json, start: Json, context: MacroContext): Promise<Json> {
  let fragment = start;
  for (const call of [calls].flat()) {
    const { Name: name, Parameters: params = {} } = isObject(call) ? call : { Name: call };
    if (typeof name !== 'string') throw new Error('Transform definition must specify a Name.');
    // Binding applies these to whatever comes back.
    if (name === 'AWS::LanguageExtensions') continue;
    if (name === 'AWS::Serverless-2016-10-31') fragment = await translateServerless(fragment, context);
    else if (name.startsWith('AWS::'))
      throw new Error(`The sandbox cannot run the transform ${name}, which only AWS has.`);
    else fragment = await invokeMacro(name, params, fragment, context);
  }
  return fragment;
}

async function applyWithin(node: Json, context: MacroContext): Promise<Json> {
  if (Array.isArray(node)) return Promise.all(node.map((item) => applyWithin(item, context)));
  if (!isObject(node)) return node;
  const members: [string, Json][] = [];
  for (const [key, child] of Object.entries(node)) members.push([key, await applyWithin(child, context)]);
  const { 'Fn::Transform': calls = [], ...fragment } = Object.fromEntries(members);
  return applyCalls(calls, fragment, context);
}

/** Rejects with the reason that the change set is to show. */
export async function applyMacros({ Transform = [], ...template }: JsonObject, context: MacroContext): Promise<Json> {
  return applyCalls(Transform, await applyWithin(template, context), context);
}

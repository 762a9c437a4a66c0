// moto runs no transforms. A change set that needs some is kept here: it can be read and deleted, but not executed.
import { randomUUID } from 'node:crypto';
import type {
  CreateChangeSetInput,
  CreateChangeSetOutput,
  DescribeChangeSetInput,
  DescribeChangeSetOutput,
  GetTemplateInput,
  GetTemplateOutput,
} from '@aws-sdk/client-cloudformation';
import { arnOf, environmentOf } from '../../../core/environment.ts';
import { messageOf } from '../../../core/errors.ts';
import { isObject, type JsonObject, mapValues } from '../../../core/json.ts';
import { type GapCall, type HostedGaps, ServiceError } from '../gap.ts';
import { applyMacros, type Parameters } from './macros.ts';

interface ChangeSet {
  readonly region: string;
  readonly description: DescribeChangeSetOutput;
  readonly original: string;
  readonly processed?: string;
}

type Address = { readonly StackName?: string; readonly ChangeSetName?: string };

const invalid = (message: string) => new ServiceError({ status: 400, code: 'ValidationError', message });

async function bodyOf({ input, moto }: GapCall<CreateChangeSetInput, unknown>): Promise<string> {
  if (input.TemplateURL === undefined) return input.TemplateBody ?? '';
  const { hostname, pathname } = new URL(input.TemplateURL);
  const steps = decodeURIComponent(pathname).split('/').slice(1);
  const Bucket = /^(.+)\.s3[.-]/.exec(hostname)?.[1] ?? steps.shift();
  const { Body } = await moto<{ Body: Uint8Array }>('GetObject', { Bucket, Key: steps.join('/') }, 's3');
  return Buffer.from(Body).toString();
}

/** Undefined for a template that is moto's to handle. */
function templateWithMacros(body: string): JsonObject | undefined {
  try {
    const template = JSON.parse(body) as JsonObject;
    return template.Transform !== undefined || body.includes('"Fn::Transform"') ? template : undefined;
  } catch {
    return undefined;
  }
}

function parametersOf(template: JsonObject, { Parameters: given = [] }: CreateChangeSetInput): Parameters {
  const declared = (isObject(template.Parameters) ? template.Parameters : {}) as Record<string, Record<string, string>>;
  const strangers = given.map(({ ParameterKey = '' }) => ParameterKey).filter((name) => !Object.hasOwn(declared, name));
  if (strangers.length > 0) throw invalid(`Parameters: [${strangers.join(', ')}] do not exist in the template`);
  return mapValues(declared, ({ Type = '', Default }, name) => {
    const value = given.find(({ ParameterKey }) => ParameterKey === name)?.ParameterValue ?? Default;
    if (value === undefined) throw invalid(`Parameters: [${name}] must have values`);
    return Type.includes('List') ? value.split(',') : value;
  });
}

export const changeSetGaps: HostedGaps = (host) => {
  const changeSets = new Set<ChangeSet>();
  const ofStack = (region: string, name: string | undefined) =>
    [...changeSets].filter(
      ({ description, ...set }) => set.region === region && [description.StackName, description.StackId].includes(name),
    );
  const find = (region: string, { StackName, ChangeSetName }: Address) =>
    [...changeSets].find(({ description }) => description.ChangeSetId === ChangeSetName) ??
    ofStack(region, StackName).find(({ description }) => description.ChangeSetName === ChangeSetName);

  return {
    async CreateChangeSet(call: GapCall<CreateChangeSetInput, CreateChangeSetOutput>): Promise<CreateChangeSetOutput> {
      const { input, region } = call;
      const original = await bodyOf(call);
      const template = input.ChangeSetType === 'CREATE' ? templateWithMacros(original) : undefined;
      if (!template) return call.forward();
      const parameters = parametersOf(template, input);
      const environment = environmentOf(await call.account(), region);
      const { StackName, ChangeSetName } = input;
      const StackId = arnOf(environment, 'cloudformation', `stack/${StackName}/${randomUUID()}`);
      const ChangeSetId = arnOf(environment, 'cloudformation', `changeSet/${ChangeSetName}/${randomUUID()}`);
      const { processed, StatusReason } = await applyMacros(template, { call, host, environment, parameters }).then(
        (result) => ({ processed: JSON.stringify(result), StatusReason: undefined }),
        (error: unknown) => ({ processed: undefined, StatusReason: messageOf(error) }),
      );
      const status = {
        Status: processed ? 'CREATE_COMPLETE' : 'FAILED',
        StatusReason,
        ExecutionStatus: 'UNAVAILABLE',
      } as const;
      changeSets.add({
        region,
        original,
        processed,
        description: { StackName, StackId, ChangeSetName, ChangeSetId, ...status },
      });
      return { Id: ChangeSetId, StackId };
    },

    DescribeChangeSet: ({ input, region, forward }: GapCall<DescribeChangeSetInput>) =>
      find(region, input)?.description ?? forward(),

    GetTemplate({ input, region, forward }: GapCall<GetTemplateInput, GetTemplateOutput>) {
      const { original, processed } = find(region, input) ?? {};
      if (original === undefined) return forward();
      const TemplateBody = input.TemplateStage === 'Original' ? original : (processed ?? original);
      return { TemplateBody, StagesAvailable: processed ? ['Original', 'Processed'] : ['Original'] };
    },

    DeleteChangeSet({ input, region, forward }: GapCall<Address>) {
      const found = find(region, input);
      return found && changeSets.delete(found) ? {} : forward();
    },

    DeleteStack({ input, region, forward }: GapCall<Address>) {
      const found = ofStack(region, input.StackName);
      for (const changeSet of found) changeSets.delete(changeSet);
      return found.length > 0 ? {} : forward();
    },
  };
};

import {
  CreateFunctionCommand,
  DeleteFunctionCommand,
  type FunctionConfiguration,
  GetFunctionCodeSigningConfigCommand,
  GetFunctionCommand,
  GetFunctionRecursionConfigCommand,
} from '@aws-sdk/client-lambda';
import { present } from '../../aws/present.ts';
import { lambda } from '../../aws/services/lambda.ts';
import type { FunctionAttribute, Function as LambdaFunction } from '../../schema/generated/aws-lambda.ts';
import { defineProvider } from '../define.ts';
import { loosely, pick, unlessEmpty } from '../parts/shapes.ts';
import { tagMap, usersTags } from '../parts/tags.ts';
import type { Context, Existing, Physical } from '../provider.ts';
import { packagedCode } from './code.ts';
import { CONFIGURATION, functionFacets, settleFunction, snapStartAttributes, USUAL_WAIT } from './function-facets.ts';
import { functionNames } from './functions.ts';
import { isActive } from './readiness.ts';
import { runtimePolicyOf, withKeyRenamed } from './settings.ts';

const SENT_AS_WRITTEN = [
  ...CONFIGURATION,
  'Architectures',
  'CodeSigningConfigArn',
  'PackageType',
  'TenancyConfig',
] as const;

const SNAP_START = { from: 'ready', changesWith: ['SnapStart'] } as const;

function identify(live: FunctionConfiguration): Physical<FunctionAttribute> {
  const name = present(live.FunctionName, "the function's name");
  const Arn = present(live.FunctionArn, "the function's ARN");
  return { id: name, ref: name, attributes: { Arn, ...snapStartAttributes(live) } };
}

async function lookUp({ aws }: Context, FunctionName: string) {
  const found = await aws.sendIfExists(lambda, new GetFunctionCommand({ FunctionName }));
  return found?.Configuration && { ...found, Configuration: found.Configuration };
}

export function configurationOf(live: FunctionConfiguration) {
  const { Environment, ImageConfigResponse, KMSKeyArn, Layers, SnapStart, VpcConfig } = live;
  return {
    ...pick(live, ['Architectures', 'DeadLetterConfig', 'Description', 'DurableConfig', 'EphemeralStorage']),
    ...pick(live, ['FileSystemConfigs', 'FunctionName', 'Handler', 'LoggingConfig', 'MemorySize', 'PackageType']),
    ...pick(live, ['Role', 'Runtime', 'TenancyConfig', 'Timeout', 'TracingConfig']),
    Environment: { Variables: Environment?.Variables ?? {} },
    ImageConfig: ImageConfigResponse?.ImageConfig,
    KmsKeyArn: KMSKeyArn,
    Layers: Layers?.flatMap(({ Arn }) => Arn ?? []) ?? [],
    SnapStart: SnapStart && pick(SnapStart, ['ApplyOn']),
    VpcConfig: VpcConfig && pick(VpcConfig, ['SubnetIds', 'SecurityGroupIds', 'Ipv6AllowedForDualStack']),
  } as Partial<LambdaFunction>;
}

/** Each of these costs a call from a quota of 15 a second, so it is read only where the template sets it. */
async function rareSettings({ aws, id, properties }: Existing<LambdaFunction>): Promise<Partial<LambdaFunction>> {
  const target = { FunctionName: id };
  const signing = () => aws.send(lambda, new GetFunctionCodeSigningConfigCommand(target));
  const recursion = () => aws.send(lambda, new GetFunctionRecursionConfigCommand(target));
  return {
    CodeSigningConfigArn: properties.CodeSigningConfigArn && (await signing()).CodeSigningConfigArn,
    RecursiveLoop: properties.RecursiveLoop && (await recursion()).RecursiveLoop,
    RuntimeManagementConfig: properties.RuntimeManagementConfig && (await runtimePolicyOf(aws, id)),
  };
}

export const lambdaFunction = defineProvider<LambdaFunction, FunctionAttribute>({
  type: 'AWS::Lambda::Function',
  identity: { by: 'name', property: 'FunctionName', generated: { maxLength: 64 } },
  ref: 'accepted',
  attributes: {
    Arn: { from: 'accepted' },
    SnapStartResponse: SNAP_START,
    'SnapStartResponse.ApplyOn': SNAP_START,
    'SnapStartResponse.OptimizationStatus': SNAP_START,
  },
  readyAfter: USUAL_WAIT,
  runsCode: 'when-called',
  defaults: { PackageType: 'Zip' },
  // Managed instances serve from a published copy, with its own publishing, scaling and waits.
  viaCloudControl: [
    'AcceleratorConfig',
    'CapacityProviderConfig',
    'FunctionScalingConfig',
    'PublishToLatestPublished',
    'RuntimeConfig',
  ],
  reading: { ordered: ['Layers', 'ImageConfig.Command', 'ImageConfig.EntryPoint'] },
  createdWith: ['FunctionName', 'Code', 'Tags', ...SENT_AS_WRITTEN],
  facets: functionFacets,

  async create({ aws, name, properties }) {
    const input = {
      ...withKeyRenamed(pick(properties, SENT_AS_WRITTEN)),
      FunctionName: name,
      Code: await packagedCode(properties),
      Tags: unlessEmpty(tagMap(properties.Tags)),
    };
    const live = await aws.send(lambda, new CreateFunctionCommand(loosely(input)));
    return { ...identify(live), ready: isActive(live) };
  },

  settle: settleFunction,

  async read(resource) {
    const live = await lookUp(resource, resource.id);
    if (!live || live.Configuration.State === 'Deleting') return undefined;
    const ImageUri = live.Code?.ImageUri;
    return {
      ...identify(live.Configuration),
      properties: {
        ...configurationOf(live.Configuration),
        ...(await rareSettings(resource)),
        ...(ImageUri && { Code: { ImageUri } }),
        ReservedConcurrentExecutions: live.Concurrency?.ReservedConcurrentExecutions,
        Tags: usersTags(live.Tags),
      },
    };
  },

  async find(creation) {
    const live = await lookUp(creation, creation.name);
    return live && identify(live.Configuration);
  },

  list: ({ aws }) => functionNames(aws),

  async delete({ aws, id }) {
    await aws.sendIfExists(lambda, new DeleteFunctionCommand({ FunctionName: id }));
  },
});

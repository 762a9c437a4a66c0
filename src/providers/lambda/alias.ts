import {
  type AliasConfiguration,
  CreateAliasCommand,
  DeleteAliasCommand,
  GetAliasCommand,
  UpdateAliasCommand,
} from '@aws-sdk/client-lambda';
import { present } from '../../aws/present.ts';
import { lambda } from '../../aws/services/lambda.ts';
import { HOUR, MINUTE } from '../../core/clock.ts';
import type { Alias, AliasAttribute } from '../../schema/generated/aws-lambda.ts';
import { defineProvider } from '../define.ts';
import { facetsOf, KEEP } from '../parts/facets.ts';
import type { Physical } from '../provider.ts';
import { acrossFunctions, aliasArns, asWritten, splitQualifiedArn } from './functions.ts';
import { provisionedConcurrency, provisionedOf, untilProvisioned } from './provisioned-concurrency.ts';

function identify({ AliasArn }: AliasConfiguration): Physical<AliasAttribute> {
  const arn = present(AliasArn, "the alias's ARN");
  return { id: arn, ref: arn, attributes: { AliasArn: arn } };
}

function locate(arn: string) {
  const { FunctionName, Qualifier } = splitQualifiedArn(arn);
  return { FunctionName, Name: Qualifier };
}

/** A template lists the weights; the API maps versions to them. */
function routing(written: Alias['RoutingConfig']) {
  const weights = written?.AdditionalVersionWeights ?? [];
  const entries = weights.map(({ FunctionVersion, FunctionWeight }) => [FunctionVersion, FunctionWeight] as const);
  return written && { AdditionalVersionWeights: Object.fromEntries(entries) };
}

const target = facetsOf<Alias>().merged(
  { Description: '', FunctionVersion: KEEP, RoutingConfig: {} },
  async ({ RoutingConfig, ...patch }, { aws, id, site }) => {
    const policy = site.updatePolicy?.CodeDeployLambdaAliasUpdate;
    if (policy !== undefined && patch.FunctionVersion !== undefined) {
      const { shiftTraffic } = await import('./alias-deployment.ts');
      await shiftTraffic(aws, locate(id), patch.FunctionVersion, policy);
    }
    await aws.send(lambda, new UpdateAliasCommand({ ...locate(id), ...patch, RoutingConfig: routing(RoutingConfig) }));
  },
);

const provisioned = provisionedConcurrency<Alias>();

export const alias = defineProvider<Alias, AliasAttribute>({
  type: 'AWS::Lambda::Alias',
  identity: { by: 'name', property: 'Name', within: ['FunctionName'] },
  ref: 'accepted',
  attributes: { AliasArn: { from: 'accepted' } },
  needsReady: true,
  updatePolicies: ['CodeDeployLambdaAliasUpdate'],
  // The slowest of CodeDeploy's own schedules takes an hour and a half, and each hook may take an hour.
  timeout: 4 * HOUR,
  warnAfter: 5 * MINUTE,
  createdWith: ['FunctionName', 'Name', 'Description', 'FunctionVersion', 'RoutingConfig'],
  // An alias cannot be on $LATEST while it has provisioned concurrency.
  facets: [
    { ...provisioned, when: ({ properties }) => !properties.ProvisionedConcurrencyConfig },
    target,
    { ...provisioned, when: ({ properties }) => Boolean(properties.ProvisionedConcurrencyConfig) },
  ],

  async create({ aws, name, properties: { FunctionName, FunctionVersion, Description, RoutingConfig } }) {
    const input = { FunctionName, Name: name, FunctionVersion, Description, RoutingConfig: routing(RoutingConfig) };
    return identify(await aws.send(lambda, new CreateAliasCommand(input)));
  },

  settle: untilProvisioned,

  async read(resource) {
    const { aws, environment, id, properties } = resource;
    const { FunctionName, Name } = locate(id);
    const live = await aws.sendIfExists(lambda, new GetAliasCommand({ FunctionName, Name }));
    if (!live) return undefined;
    const AdditionalVersionWeights = Object.entries(live.RoutingConfig?.AdditionalVersionWeights ?? {}).map(
      ([FunctionVersion, FunctionWeight]) => ({ FunctionVersion, FunctionWeight }),
    );
    return {
      ...identify(live),
      properties: {
        FunctionName: asWritten(environment, FunctionName, properties.FunctionName),
        Name,
        Description: live.Description,
        FunctionVersion: live.FunctionVersion,
        RoutingConfig: { AdditionalVersionWeights },
        ...(await provisionedOf(resource)),
      },
    };
  },

  async find({ aws, name, properties: { FunctionName } }) {
    const live = await aws.sendIfExists(lambda, new GetAliasCommand({ FunctionName, Name: name }));
    return live && identify(live);
  },

  list: ({ aws }) => acrossFunctions(aws, (name) => aliasArns(aws, name)),

  async delete({ aws, id }) {
    await aws.sendIfExists(lambda, new DeleteAliasCommand(locate(id)));
  },
});

// moto keeps one configuration for a function and all its versions and aliases, and a put does not replace it.
import type * as Lambda from '@aws-sdk/client-lambda';
import type { GapCall } from '../gap.ts';
import { type Named, notFound, type Target, type Targets, unqualified } from './targets.ts';

type Configuration = Lambda.FunctionEventInvokeConfig;
type Put = GapCall<Lambda.PutFunctionEventInvokeConfigRequest>;

export function eventInvokeConfigFixes(targets: Targets) {
  // Each goes with its target when that is deleted.
  const configurations = new WeakMap<Target, Configuration>();

  async function existing(call: GapCall<Named>) {
    const target = await targets.named(call);
    const configuration = configurations.get(target);
    if (!configuration) throw notFound(`The function ${target.arn} doesn't have an EventInvokeConfig`);
    return { target, configuration };
  }

  function store(
    target: Target,
    { FunctionName: _name, Qualifier: _qualifier, ...given }: Put['input'],
    kept?: Configuration,
  ) {
    const configuration = {
      ...kept,
      ...given,
      DestinationConfig: { OnSuccess: {}, OnFailure: {}, ...kept?.DestinationConfig, ...given.DestinationConfig },
      FunctionArn: target.arn === unqualified(target.arn) ? `${target.arn}:$LATEST` : target.arn,
      LastModified: new Date(),
    };
    configurations.set(target, configuration);
    return configuration;
  }

  return {
    PutFunctionEventInvokeConfig: async (call: Put) => store(await targets.named(call), call.input),
    async UpdateFunctionEventInvokeConfig(call: Put) {
      const { target, configuration } = await existing(call as GapCall<Named>);
      return store(target, call.input, configuration);
    },
    GetFunctionEventInvokeConfig: async (call: GapCall<Named>) => (await existing(call)).configuration,
    async DeleteFunctionEventInvokeConfig(call: GapCall<Named>) {
      configurations.delete((await existing(call)).target);
      return {};
    },
    async ListFunctionEventInvokeConfigs(call: GapCall<Named>) {
      const all = targets.within((await targets.named(call)).arn).filter(({ deleted }) => !deleted);
      return { FunctionEventInvokeConfigs: all.flatMap((target) => configurations.get(target) ?? []) };
    },
  };
}

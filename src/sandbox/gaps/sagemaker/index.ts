import type {
  AddTagsInput,
  CreateEndpointConfigInput,
  DeleteTagsInput,
  DescribeEndpointConfigOutput,
  Tag,
} from '@aws-sdk/client-sagemaker';
import { arnOf, environmentOf } from '../../../core/environment.ts';
import { type GapCall, type Gaps, ServiceError, unlessRefused } from '../gap.ts';
import { regionalRecords, retagged } from '../memory.ts';

type Named = GapCall<{ EndpointConfigName?: string }, object>;
type OnArn = GapCall<{ ResourceArn?: string }, object>;

const refusal = (message: string) => new ServiceError({ code: 'ValidationException', message });

/**
 * moto drops half of an endpoint configuration, and refuses one whose model was made through Cloud Control. It is still
 * offered each, so that it can make endpoints from those that it takes.
 */
export const sageMakerGaps: Gaps = () => {
  const configsOf = regionalRecords<{ config: DescribeEndpointConfigOutput; tags?: Tag[] }>();

  async function named(call: Named) {
    const found = (await configsOf(call)).get(call.input.EndpointConfigName);
    if (found) return found;
    throw refusal(`Could not find endpoint configuration "${call.input.EndpointConfigName}".`);
  }

  const withArn = async (call: Omit<OnArn, 'forward'>) =>
    [...(await configsOf(call)).values()].find(({ config }) => config.EndpointConfigArn === call.input.ResourceArn);

  return {
    async CreateEndpointConfig(call: GapCall<CreateEndpointConfigInput, object>) {
      const { Tags: tags, ...settings } = call.input;
      const [configs, name] = [await configsOf(call), settings.EndpointConfigName];
      const environment = environmentOf(await call.account(), call.region);
      const EndpointConfigArn = arnOf(environment, 'sagemaker', `endpoint-config/${name}`);
      if (configs.has(name))
        throw refusal(`Cannot create already existing endpoint configuration "${EndpointConfigArn}".`);
      configs.set(name, { config: { ...settings, EndpointConfigArn, CreationTime: new Date() }, tags });
      await unlessRefused(call.forward(), 'ValidationException', 'InternalFailure');
      return { EndpointConfigArn };
    },
    DescribeEndpointConfig: async (call: Named) => (await named(call)).config,
    async ListEndpointConfigs(call: GapCall<{ NameContains?: string }>) {
      const all = [...(await configsOf(call)).values()].map(({ config }) => config);
      const EndpointConfigs = all
        .filter(({ EndpointConfigName }) => EndpointConfigName?.includes(call.input.NameContains ?? ''))
        .map(({ EndpointConfigName, EndpointConfigArn, CreationTime }) => ({
          EndpointConfigName,
          EndpointConfigArn,
          CreationTime,
        }));
      return { EndpointConfigs };
    },
    async DeleteEndpointConfig(call: Named) {
      await named(call);
      (await configsOf(call)).delete(call.input.EndpointConfigName);
      await unlessRefused(call.forward(), 'ValidationException');
      return {};
    },

    async AddTags(call: GapCall<AddTagsInput, object>) {
      const found = await withArn(call);
      return found ? { Tags: (found.tags = retagged(found.tags, call.input.Tags)) } : call.forward();
    },
    async DeleteTags(call: GapCall<DeleteTagsInput, object>) {
      const found = await withArn(call);
      if (!found) return call.forward();
      found.tags = retagged(found.tags, [], call.input.TagKeys);
      return {};
    },
    async ListTags(call: OnArn) {
      const found = await withArn(call);
      return found ? { Tags: found.tags ?? [] } : call.forward();
    },
  };
};

import type {
  ListTagsForResourceInput,
  RegisterStreamConsumerInput,
  RegisterStreamConsumerOutput,
  TagResourceInput,
  UntagResourceInput,
} from '@aws-sdk/client-kinesis';
import type { GapCall, Gaps } from '../gap.ts';
import { consumerAt } from './consumers.ts';

const isConsumer = (arn = '') => arn.includes('/consumer/');

/** moto lacks the calls that tag by ARN, and keeps no tags for a consumer. */
export const tagGaps: Gaps = () => {
  const tags = new Map<string | undefined, Map<string, string>>();

  async function tagsOf({ input, moto }: Pick<GapCall<ListTagsForResourceInput>, 'input' | 'moto'>) {
    await consumerAt(moto, { ConsumerARN: input.ResourceARN });
    return tags.get(input.ResourceARN) ?? new Map<string, string>();
  }

  return {
    async RegisterStreamConsumer({
      input,
      forward,
    }: GapCall<RegisterStreamConsumerInput, RegisterStreamConsumerOutput>) {
      const output = await forward();
      tags.set(output.Consumer?.ConsumerARN, new Map(Object.entries(input.Tags ?? {})));
      return output;
    },
    async ListTagsForResource(call: GapCall<ListTagsForResourceInput>) {
      const { ResourceARN } = call.input;
      if (!isConsumer(ResourceARN)) return call.moto('ListTagsForStream', { StreamARN: ResourceARN });
      return { Tags: [...(await tagsOf(call))].map(([Key, Value]) => ({ Key, Value })) };
    },
    async TagResource(call: GapCall<TagResourceInput>) {
      const { ResourceARN, Tags = {} } = call.input;
      if (!isConsumer(ResourceARN)) return call.moto('AddTagsToStream', { StreamARN: ResourceARN, Tags });
      tags.set(ResourceARN, new Map([...(await tagsOf(call)), ...Object.entries(Tags)]));
      return {};
    },
    async UntagResource(call: GapCall<UntagResourceInput>) {
      const { ResourceARN, TagKeys = [] } = call.input;
      if (!isConsumer(ResourceARN)) return call.moto('RemoveTagsFromStream', { StreamARN: ResourceARN, TagKeys });
      const kept = await tagsOf(call);
      for (const key of TagKeys) kept.delete(key);
      return {};
    },
  };
};

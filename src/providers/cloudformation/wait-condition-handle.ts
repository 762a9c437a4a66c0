import type { WaitConditionHandle, WaitConditionHandleAttribute } from '../../schema/generated/aws-cloudformation.ts';
import { defineProvider } from '../define.ts';
import type { Creation } from '../provider.ts';
import { SignalBucket } from './signal-bucket.ts';

const FOLDER = 'handles/';

/** Signed as of the intent, so that every attempt at one create gives the same URL. */
async function identify(creation: Creation<WaitConditionHandle>) {
  const id = FOLDER + creation.token;
  const url = await new SignalBucket(creation).url(id, new Date(creation.since));
  return { id, ref: url, attributes: { Id: url } };
}

export const waitConditionHandle = defineProvider<WaitConditionHandle, WaitConditionHandleAttribute>({
  type: 'AWS::CloudFormation::WaitConditionHandle',
  identity: { by: 'assignment', repeats: 'safely' },
  ref: 'accepted',
  attributes: { Id: { from: 'accepted' } },
  createdWith: [],
  facets: [],

  async create(creation) {
    await new SignalBucket(creation).mark(FOLDER + creation.token);
    return identify(creation);
  },

  async read(resource) {
    const { id, ref } = resource;
    return (await new SignalBucket(resource).get(id)) && { id, ref, attributes: { Id: ref }, properties: {} };
  },

  find: async (creation) => (await new SignalBucket(creation).get(FOLDER + creation.token)) && identify(creation),
  list: (context) => new SignalBucket(context).keys(FOLDER),
  delete: (resource) => new SignalBucket(resource).erase(resource.id),
});

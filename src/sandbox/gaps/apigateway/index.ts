// moto lacks most of API Gateway's patches and rules, so the sandbox keeps REST APIs itself. moto is told of each API
// and stage, for the calls that still reach it: base path mappings, gateway responses and web ACLs.
import type * as Gateway from '@aws-sdk/client-api-gateway';
import type { Fields } from '../../api/shape.ts';
import { type GapCall, type Gaps, type HostedGaps, unlessRefused } from '../gap.ts';
import { create, fixesFor, type Kind, pathIn, remove, show } from './kind.ts';
import { METHOD_KINDS, model } from './methods.ts';
import { importDefinition } from './open-api.ts';
import { asFlag, asNumber, list, patch, values, write } from './patches.ts';
import { deployment, stage } from './stages.ts';
import { badRequest, newId, type Store, type StoreOf, Stores } from './store.ts';
import { apiKey, usagePlan, usagePlanKey } from './usage-plans.ts';

const restApi: Kind<Gateway.RestApi> = {
  name: 'RestApi',
  path: '/restapis/{restApiId}',
  defaults: { apiKeySource: 'HEADER', apiStatus: 'AVAILABLE', disableExecuteApiEndpoint: false },
  patches: [
    values(
      '/(name|description|apiKeySource|policy|securityPolicy|endpointAccessMode|endpointConfiguration/ipAddressType)',
    ),
    values('/disableExecuteApiEndpoint', 'replace', asFlag),
    values('/minimumCompressionSize', 'replace', asNumber),
    list('/binaryMediaTypes/([^/]+)', 'binaryMediaTypes'),
    list('/endpointConfiguration/vpcEndpointIds', 'endpointConfiguration', 'vpcEndpointIds'),
    [
      '/endpointConfiguration/types/(0|EDGE|REGIONAL|PRIVATE)',
      'replace',
      (item, operation) => write(item, ['endpointConfiguration', 'types'], operation, (type) => [type]),
    ],
  ],
  made(item) {
    const { types = ['EDGE'], ...endpoint } = item.endpointConfiguration ?? {};
    const ipAddressType = types[0] === 'PRIVATE' ? 'dualstack' : 'ipv4';
    return { ...item, rootResourceId: newId(), endpointConfiguration: { types, ipAddressType, ...endpoint } };
  },
  shown: ({ policy }) => ({ policy: policy && JSON.stringify(policy).slice(1, -1) }),
};

async function createApi(store: Store, { moto }: Pick<GapCall, 'moto'>, input: Fields): Promise<string> {
  const { id } = await moto<Gateway.RestApi>('CreateRestApi', { name: input.name });
  const path = create(restApi, store, { ...input, id });
  const { rootResourceId } = store.get<Gateway.RestApi>(path);
  store.set(`${path}/resources/${rootResourceId}`, { id: rootResourceId, path: '/' });
  for (const name of ['Empty', 'Error']) {
    create(model, store, { restApiId: id, name, contentType: 'application/json', schema: '{}' });
  }
  return path;
}

const apiFixes = (storeOf: StoreOf): ReturnType<Gaps> => ({
  async CreateRestApi(call: GapCall) {
    const store = await storeOf(call);
    return show(restApi, store, await createApi(store, call, call.input));
  },
  async ImportRestApi(call: GapCall<Gateway.ImportRestApiRequest>) {
    const store = await storeOf(call);
    const path = await createApi(store, call, { name: 'imported' });
    try {
      importDefinition(store, { ...call.input, restApiId: store.get<Gateway.RestApi>(path).id, mode: 'overwrite' });
    } catch (error) {
      store.delete(path);
      throw error;
    }
    return show(restApi, store, path);
  },
  async PutRestApi(call: GapCall<Gateway.PutRestApiRequest>) {
    const store = await storeOf(call);
    store.atomically(() => importDefinition(store, call.input));
    return show(restApi, store, `/restapis/${call.input.restApiId}`);
  },
  async DeleteRestApi(call: GapCall) {
    remove(restApi, await storeOf(call), pathIn(restApi.path, call.input));
    return call.forward();
  },
});

async function createStage(store: Store, { moto }: Pick<GapCall, 'moto'>, input: Fields): Promise<string> {
  const path = create(stage, store, input);
  await moto('CreateStage', {
    restApiId: input.restApiId,
    stageName: input.stageName,
    deploymentId: input.deploymentId,
  });
  return path;
}

const stageFixes = (storeOf: StoreOf): ReturnType<Gaps> => ({
  async CreateStage(call: GapCall) {
    const store = await storeOf(call);
    return show(stage, store, await createStage(store, call, call.input));
  },
  async GetStage(call: GapCall) {
    const known = show(stage, await storeOf(call), pathIn(stage.path, call.input));
    return { ...known, webAclArn: (await unlessRefused(call.forward(), 'NotFoundException'))?.webAclArn };
  },
  async DeleteStage(call: GapCall) {
    remove(stage, await storeOf(call), pathIn(stage.path, call.input));
    return call.forward();
  },
  async CreateDeployment(call: GapCall) {
    const store = await storeOf(call);
    const made = show(deployment, store, create(deployment, store, call.input));
    const { stageDescription, stageName } = call.input;
    const path = pathIn(stage.path, call.input);
    if (store.find(path)) store.set(path, { ...store.get(path), deploymentId: made.id });
    else if (stageName)
      await createStage(store, call, { ...call.input, deploymentId: made.id, description: stageDescription });
    return made;
  },
});

function accountFixes(storeOf: StoreOf): ReturnType<Gaps> {
  const accountIn = (store: Store) =>
    store.find('/account') ?? { throttleSettings: { burstLimit: 5000, rateLimit: 10_000 }, features: ['UsagePlans'] };
  return {
    GetAccount: async (call: GapCall) => accountIn(await storeOf(call)),
    async UpdateAccount(call: GapCall<Gateway.UpdateAccountRequest>) {
      const store = await storeOf(call);
      const account: Gateway.Account = patch(
        accountIn(store),
        [values('/cloudwatchRoleArn')],
        call.input.patchOperations,
      );
      if (account.cloudwatchRoleArn && !account.cloudwatchRoleArn.includes(':role/'))
        throw badRequest('The role ARN is not well formed');
      store.set('/account', account);
      return account;
    },
  };
}

function tagFixes(storeOf: StoreOf): ReturnType<Gaps> {
  type Tags = Record<string, string>;
  type Input = Partial<Gateway.TagResourceRequest & Gateway.UntagResourceRequest>;
  const editing = (edit: (tags: Tags, input: Input) => Tags) => async (call: GapCall<Input>) => {
    const path = /::(\/(restapis|usageplans|apikeys)\/.+)/.exec(call.input.resourceArn ?? '')?.[1];
    if (!path) return call.forward();
    const store = await storeOf(call);
    const item = store.get<{ tags?: Tags }>(path);
    const tags = edit(item.tags ?? {}, call.input);
    store.set(path, { ...item, tags });
    return { tags };
  };
  return {
    GetTags: editing((tags) => tags),
    TagResource: editing((tags, input) => ({ ...tags, ...input.tags })),
    UntagResource: editing((tags, { tagKeys }) =>
      Object.fromEntries(Object.entries(tags).filter(([key]) => !tagKeys?.includes(key))),
    ),
  };
}

const KINDS: readonly Kind<object>[] = [restApi, ...METHOD_KINDS, deployment, stage, usagePlan, apiKey, usagePlanKey];

export const apiGatewayGaps: HostedGaps = (host) => {
  const storeOf: StoreOf = async (call) => host.shared(Stores).of(await call.account(), call.region);
  return {
    ...Object.fromEntries(KINDS.flatMap((kind) => Object.entries(fixesFor(kind, storeOf)))),
    ...apiFixes(storeOf),
    ...stageFixes(storeOf),
    ...accountFixes(storeOf),
    ...tagFixes(storeOf),
  };
};

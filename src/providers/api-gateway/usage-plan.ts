import {
  CreateUsagePlanCommand,
  CreateUsagePlanRequest$,
  DeleteUsagePlanCommand,
  GetUsagePlanCommand,
  GetUsagePlansCommand,
  UpdateUsagePlanCommand,
  type UsagePlan as LivePlan,
  UsagePlan$,
} from '@aws-sdk/client-api-gateway';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { apiGateway } from '../../aws/services/api-gateway.ts';
import type {
  UsagePlan,
  UsagePlan_ApiStage,
  UsagePlan_ThrottleSettings,
  UsagePlanAttribute,
} from '../../schema/generated/aws-apigateway.ts';
import { defineProvider } from '../define.ts';
import { fromApi, toApi } from '../parts/casing.ts';
import { KEEP } from '../parts/facets.ts';
import { keysOf, pick } from '../parts/shapes.ts';
import { usersTags } from '../parts/tags.ts';
import type { Physical } from '../provider.ts';
import { allItems, idsOf, isOwned, ownedTags, tagsAt } from './apis.ts';
import { converted, type Field, type Fields, group, keyed, patched, scalar } from './patches.ts';

const SAME_NAMED = ['ApiStages', 'Description', 'Quota', 'Throttle'] as const;

const throttleLeaves = ({ BurstLimit, RateLimit }: UsagePlan_ThrottleSettings) => ({
  burstLimit: BurstLimit,
  rateLimit: RateLimit,
});

function apiStage(value: string): Field<UsagePlan_ApiStage> {
  // A method's key, such as /pets/GET, stands in the path unescaped.
  const throttles = keyed((method) => group(`/apiStages/${value}/throttle/${method}`, 'replace', throttleLeaves));
  return ({ had, wants, live }) => {
    if (!wants) return live ? [{ op: 'remove', path: '/apiStages', value }] : [];
    if (!live) return [{ op: 'add', path: '/apiStages', value }, ...throttles({ wants: wants.Throttle })];
    return throttles({ had: had?.Throttle, wants: wants.Throttle, live: live.Throttle });
  };
}

const apiStages = converted(
  (stages: UsagePlan_ApiStage[]) => Object.fromEntries(stages.map((stage) => [`${stage.ApiId}:${stage.Stage}`, stage])),
  keyed(apiStage),
);

const FIELDS: Fields<UsagePlan> = {
  ApiStages: apiStages,
  Description: scalar('/description'),
  Quota: group('/quota', 'add', ({ Limit, Offset, Period }) => ({ limit: Limit, offset: Offset, period: Period })),
  Throttle: group('/throttle', 'add', throttleLeaves),
  UsagePlanName: scalar('/name', KEEP),
};

function identify(live: LivePlan): Physical<UsagePlanAttribute> {
  const Id = present(live.id, "the usage plan's id");
  return { id: Id, ref: Id, attributes: { Id } };
}

const settingsOf = (live: LivePlan): UsagePlan => ({
  ...pick(fromApi<UsagePlan>(UsagePlan$, live), SAME_NAMED),
  UsagePlanName: live.name,
});

export const allPlans = (aws: Aws) => allItems(aws, (page) => new GetUsagePlansCommand(page));

const settings = patched(FIELDS, {
  read: async ({ aws, id }) => settingsOf(await aws.send(apiGateway, new GetUsagePlanCommand({ usagePlanId: id }))),
  async send(patchOperations, { aws, id }) {
    await aws.send(apiGateway, new UpdateUsagePlanCommand({ usagePlanId: id, patchOperations }));
  },
});

export const usagePlan = defineProvider<UsagePlan, UsagePlanAttribute>({
  type: 'AWS::ApiGateway::UsagePlan',
  identity: { by: 'assignment', property: 'UsagePlanName', generated: { maxLength: 128 } },
  ref: 'accepted',
  attributes: { Id: { from: 'accepted' } },
  deleteBefore: ['AWS::ApiGateway::Stage'],
  createdWith: ['Tags', ...keysOf(FIELDS)],
  facets: [settings, tagsAt((id) => `/usageplans/${id}`)],

  async create(creation) {
    const request = { ...pick(creation.properties, SAME_NAMED), name: creation.name, tags: ownedTags(creation) };
    const command = new CreateUsagePlanCommand(toApi(CreateUsagePlanRequest$, request));
    return identify(await creation.aws.send(apiGateway, command));
  },

  async read({ aws, id }) {
    const live = await aws.sendIfExists(apiGateway, new GetUsagePlanCommand({ usagePlanId: id }));
    return live && { ...identify(live), properties: { ...settingsOf(live), Tags: usersTags(live.tags) } };
  },

  async find(creation) {
    const live = (await allPlans(creation.aws)).find(isOwned(creation));
    return live && identify(live);
  },

  list: async ({ aws }) => idsOf(await allPlans(aws)),

  async delete({ aws, id: usagePlanId }) {
    const live = await aws.sendIfExists(apiGateway, new GetUsagePlanCommand({ usagePlanId }));
    if (!live) return;
    // API Gateway refuses to delete a plan that has stages.
    const { ApiStages } = settingsOf(live);
    const patchOperations = apiStages({ had: ApiStages, live: ApiStages });
    if (patchOperations.length > 0) {
      await aws.sendIfExists(apiGateway, new UpdateUsagePlanCommand({ usagePlanId, patchOperations }));
    }
    await aws.sendIfExists(apiGateway, new DeleteUsagePlanCommand({ usagePlanId }));
  },
});

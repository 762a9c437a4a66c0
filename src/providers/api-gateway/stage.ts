import {
  CreateStageCommand,
  CreateStageRequest$,
  DeleteStageCommand,
  GetStageCommand,
  GetStagesCommand,
  UpdateStageCommand,
} from '@aws-sdk/client-api-gateway';
import { apiGateway, NO_LOG_ROLE } from '../../aws/services/api-gateway.ts';
import type { Stage, StageAttribute } from '../../schema/generated/aws-apigateway.ts';
import { defineProvider } from '../define.ts';
import { toApi } from '../parts/casing.ts';
import { eachText } from '../parts/readings.ts';
import { explaining } from '../parts/refusals.ts';
import { pick, unlessEmpty } from '../parts/shapes.ts';
import { tagMap, usersTags } from '../parts/tags.ts';
import type { Physical } from '../provider.ts';
import { inEveryApi, joinedId, partsOf, tagsAt } from './apis.ts';
import { patched } from './patches.ts';
import { FIELDS, settingsOf } from './stage-settings.ts';

/** Those that the create call takes under the template's names. */
const FIRST_SETTINGS = [
  'CacheClusterEnabled',
  'CacheClusterSize',
  'DeploymentId',
  'Description',
  'DocumentationVersion',
  'TracingEnabled',
  'Variables',
] as const;

function addressOf(id: string) {
  const [restApiId, stageName] = partsOf(id);
  return { restApiId, stageName };
}

function identify({ restApiId, stageName }: ReturnType<typeof addressOf>): Physical<StageAttribute> {
  return { id: joinedId(restApiId, stageName), ref: stageName, attributes: {} };
}

function pathOf(id: string) {
  const { restApiId, stageName } = addressOf(id);
  return `/restapis/${restApiId}/stages/${stageName}`;
}

// One call, so that a new deployment is never served with the old one's variables.
const settings = patched(FIELDS, {
  replacesBlindly: true,
  read: async ({ aws, id }) => settingsOf(await aws.send(apiGateway, new GetStageCommand(addressOf(id)))),
  async send(patchOperations, { aws, id }) {
    await explaining(
      aws.send(apiGateway, new UpdateStageCommand({ ...addressOf(id), patchOperations })),
      { message: NO_LOG_ROLE },
      {
        code: 'no-log-role',
        summary: 'the stage writes logs, but API Gateway has no role for logs in this account and region',
        next: 'set cloudWatchRole: true on the RestApi, or deploy an AWS::ApiGateway::Account first.',
      },
    );
  },
});

export const stage = defineProvider<Stage, StageAttribute>({
  type: 'AWS::ApiGateway::Stage',
  identity: { by: 'name', property: 'StageName', generated: { maxLength: 128 }, within: ['RestApiId'] },
  ref: 'accepted',
  attributes: {},
  servedBy: 'RestApiId',
  reading: {
    spelling: { 'MethodSettings.ResourcePath': eachText((path) => path.replaceAll('~1', '/').replace(/^\/+/, '/')) },
  },
  createdWith: ['RestApiId', 'StageName', 'CanarySetting', 'Tags', ...FIRST_SETTINGS],
  facets: [settings, tagsAt(pathOf)],

  async create({ aws, name, properties }) {
    const address = { restApiId: properties.RestApiId, stageName: name };
    const request = {
      ...pick(properties, FIRST_SETTINGS),
      ...address,
      canarySettings: properties.CanarySetting,
      tags: unlessEmpty(tagMap(properties.Tags)),
    };
    await aws.send(apiGateway, new CreateStageCommand(toApi(CreateStageRequest$, request)));
    return identify(address);
  },

  async read({ aws, id, properties: { AccessLogSetting: written } }) {
    const address = addressOf(id);
    const live = await aws.sendIfExists(apiGateway, new GetStageCommand(address));
    if (!live) return undefined;
    const found = settingsOf(live);
    const log = found.AccessLogSetting;
    if (log && written?.DestinationArn === `${log.DestinationArn}:*`) log.DestinationArn = written.DestinationArn;
    const { restApiId: RestApiId, stageName: StageName } = address;
    return { ...identify(address), properties: { ...found, RestApiId, StageName, Tags: usersTags(live.tags) } };
  },

  async find({ aws, name, properties }) {
    const address = { restApiId: properties.RestApiId, stageName: name };
    return (await aws.sendIfExists(apiGateway, new GetStageCommand(address))) && identify(address);
  },

  list: ({ aws }) =>
    inEveryApi(aws, async (restApiId) => {
      const stages = await aws.sendIfExists(apiGateway, new GetStagesCommand({ restApiId }));
      return (stages?.item ?? []).map(({ stageName = '' }) => joinedId(restApiId, stageName));
    }),

  // Even when its API is going too: traffic must stop before the functions behind it are deleted.
  async delete({ aws, id }) {
    await aws.sendIfExists(apiGateway, new DeleteStageCommand(addressOf(id)));
  },
});

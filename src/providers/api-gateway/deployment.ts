import {
  CreateDeploymentCommand,
  CreateStageCommand,
  DeleteDeploymentCommand,
  DeleteStageCommand,
  GetDeploymentCommand,
  GetDeploymentsCommand,
  GetStageCommand,
  UpdateDeploymentCommand,
  UpdateStageCommand,
} from '@aws-sdk/client-api-gateway';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { apiGateway } from '../../aws/services/api-gateway.ts';
import { SECOND } from '../../core/clock.ts';
import { own } from '../../core/json.ts';
import { OWNER_TAG_KEY } from '../../core/owner-tag.ts';
import type { Deployment, DeploymentAttribute } from '../../schema/generated/aws-apigateway.ts';
import { defineProvider } from '../define.ts';
import { facetsOf } from '../parts/facets.ts';
import { explaining } from '../parts/refusals.ts';
import type { Existing, Physical } from '../provider.ts';
import { allItems, idsOf, inEveryApi, joinedId, partsOf } from './apis.ts';
import { patched, scalar } from './patches.ts';

/** The owner of a stage that `StageName` made. It passes from each deployment to the next. */
const STAGE_OWNER = 'deployment';

function addressOf(id: string) {
  const [deploymentId, restApiId] = partsOf(id);
  return { deploymentId, restApiId };
}

function identify(restApiId: string, live: { id?: string }): Physical<DeploymentAttribute> {
  const DeploymentId = present(live.id, "the deployment's id");
  return { id: joinedId(DeploymentId, restApiId), ref: DeploymentId, attributes: { DeploymentId } };
}

const deploymentsOf = (aws: Aws, restApiId: string) =>
  allItems(aws, (page) => new GetDeploymentsCommand({ restApiId, ...page }));

function point(aws: Aws, restApiId: string, stageName: string, deploymentId: string) {
  const patchOperations = [{ op: 'replace' as const, path: '/deploymentId', value: deploymentId }];
  return aws.send(apiGateway, new UpdateStageCommand({ restApiId, stageName, patchOperations }));
}

/**
 * Takes the stage off this deployment: back to another that names it, as in a rollback, or away if a deployment made
 * it. Says false if it is someone else's, and so stays.
 */
async function releaseStage({ aws, id, heldByAnother }: Existing<Deployment>, stageName: string): Promise<boolean> {
  const { deploymentId, restApiId } = addressOf(id);
  const stage = await aws.sendIfExists(apiGateway, new GetStageCommand({ restApiId, stageName }));
  if (stage?.deploymentId !== deploymentId) return true;
  const heir = idsOf(await deploymentsOf(aws, restApiId)).find((other) =>
    heldByAnother(joinedId(other, restApiId, stageName)),
  );
  if (heir) await point(aws, restApiId, stageName, heir);
  else if (own(stage.tags, OWNER_TAG_KEY) !== STAGE_OWNER) return false;
  else await aws.sendIfExists(apiGateway, new DeleteStageCommand({ restApiId, stageName }));
  return true;
}

// It is no part of the create, so that a stage moves only to a deployment that is on record.
const stage = facetsOf<Deployment>().together(['StageName'], async (change) => {
  const { aws, id, previous, properties } = change;
  const { deploymentId, restApiId } = addressOf(id);
  const { StageName: stageName } = properties;
  if (stageName) {
    const exists = await aws.sendIfExists(apiGateway, new GetStageCommand({ restApiId, stageName }));
    const tags = { [OWNER_TAG_KEY]: STAGE_OWNER };
    if (exists) await point(aws, restApiId, stageName, deploymentId);
    else await aws.send(apiGateway, new CreateStageCommand({ restApiId, stageName, deploymentId, tags }));
  }
  if (previous.StageName) await releaseStage(change, previous.StageName);
});

const description = patched<Deployment>(
  { Description: scalar('/description') },
  {
    async send(patchOperations, { aws, id }) {
      await aws.send(apiGateway, new UpdateDeploymentCommand({ ...addressOf(id), patchOperations }));
    },
  },
);

export const deployment = defineProvider<Deployment, DeploymentAttribute>({
  type: 'AWS::ApiGateway::Deployment',
  identity: { by: 'assignment' },
  ref: 'ready',
  attributes: { DeploymentId: { from: 'ready' } },
  // It is a snapshot: whatever is unfinished when it is taken stays so.
  needsReady: true,
  servedBy: 'RestApiId',
  viaCloudControl: ['DeploymentCanarySettings', 'StageDescription'],
  createdWith: ['Description', 'RestApiId'],
  facets: [description, stage],
  alsoHolds: ({ StageName }, id) => (StageName ? [joinedId(id, StageName)] : []),

  async create({ aws, properties: { Description, RestApiId: restApiId } }) {
    const command = new CreateDeploymentCommand({ restApiId, description: Description });
    return identify(restApiId, await aws.send(apiGateway, command));
  },

  async read({ aws, id }) {
    const address = addressOf(id);
    const live = await aws.sendIfExists(apiGateway, new GetDeploymentCommand(address));
    const { restApiId: RestApiId } = address;
    return live && { ...identify(RestApiId, live), properties: { Description: live.description, RestApiId } };
  },

  // It has no name or tag. Clocks get no allowance: a missed snapshot costs nothing, but an older one would be served.
  async find({ aws, heldByAnother, properties: { Description = '', RestApiId }, since }) {
    const wholeSecond = since - (since % SECOND);
    return (await deploymentsOf(aws, RestApiId))
      .filter((live) => (live.description ?? '') === Description && Number(live.createdDate) >= wholeSecond)
      .toSorted((a, b) => Number(b.createdDate) - Number(a.createdDate))
      .map((live) => identify(RestApiId, live))
      .find(({ id }) => !heldByAnother(id));
  },

  list: ({ aws }) =>
    inEveryApi(aws, async (restApiId) =>
      idsOf(await deploymentsOf(aws, restApiId)).map((id) => joinedId(id, restApiId)),
    ),

  // Even when its API is going too: should that fail, no later stage may serve a snapshot of deleted functions.
  async delete(resource) {
    const { aws, id, properties, site } = resource;
    if (properties.StageName && !(await releaseStage(resource, properties.StageName))) {
      return site.warn(`It stays in its API, because it did not make stage ${properties.StageName}, which serves it.`);
    }
    await explaining(
      aws.sendIfExists(apiGateway, new DeleteDeploymentCommand(addressOf(id))),
      { message: /Active stages pointing to this deployment/ },
      {
        code: 'deployment-in-use',
        summary: 'a stage still serves this deployment',
        next: 'move that stage to another deployment or delete it, then run the command again.',
      },
    );
  },
});

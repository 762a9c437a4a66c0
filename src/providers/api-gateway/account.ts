// One setting for the whole region, which every stack with this resource overwrites.
import { GetAccountCommand, type PatchOperation, UpdateAccountCommand } from '@aws-sdk/client-api-gateway';
import { apiGateway } from '../../aws/services/api-gateway.ts';
import type { Account, AccountAttribute } from '../../schema/generated/aws-apigateway.ts';
import { defineProvider } from '../define.ts';
import type { Context, Physical } from '../provider.ts';
import { patched, scalar } from './patches.ts';

const role = scalar('/cloudwatchRoleArn');

function identify({ environment: { account: Id } }: Context): Physical<AccountAttribute> {
  return { id: Id, ref: Id, attributes: { Id } };
}

const liveRole = async ({ aws }: Context) =>
  (await aws.send(apiGateway, new GetAccountCommand({}))).cloudwatchRoleArn || undefined;

async function send(patchOperations: PatchOperation[], { aws }: Context) {
  await aws.send(apiGateway, new UpdateAccountCommand({ patchOperations }));
}

export const account = defineProvider<Account, AccountAttribute>({
  type: 'AWS::ApiGateway::Account',
  identity: { by: 'assignment', repeats: 'safely' },
  ref: 'accepted',
  attributes: { Id: { from: 'accepted' } },
  needsReady: true,
  createdWith: ['CloudWatchRoleArn'],
  facets: [patched<Account>({ CloudWatchRoleArn: role }, { send })],

  async create(creation) {
    const operations = role({ wants: creation.properties.CloudWatchRoleArn });
    if (operations.length > 0) await send(operations, creation);
    return identify(creation);
  },

  read: async (resource) => ({ ...identify(resource), properties: { CloudWatchRoleArn: await liveRole(resource) } }),

  find: async (creation) =>
    (await liveRole(creation)) === creation.properties.CloudWatchRoleArn ? identify(creation) : undefined,

  list: async (context) => [identify(context).id],

  // As in CloudFormation the role stays set: the logs of every other API in the region rely on it.
  delete: () => Promise.resolve(),
});

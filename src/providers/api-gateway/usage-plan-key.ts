import {
  CreateUsagePlanKeyCommand,
  DeleteUsagePlanKeyCommand,
  GetUsagePlanKeyCommand,
  GetUsagePlanKeysCommand,
} from '@aws-sdk/client-api-gateway';
import { apiGateway } from '../../aws/services/api-gateway.ts';
import { allFinished } from '../../core/collections.ts';
import type { UsagePlanKey, UsagePlanKeyAttribute } from '../../schema/generated/aws-apigateway.ts';
import { defineProvider } from '../define.ts';
import { explaining } from '../parts/refusals.ts';
import type { Physical } from '../provider.ts';
import { allItems, idsOf } from './apis.ts';
import { allPlans } from './usage-plan.ts';

function addressOf(id: string) {
  const [keyId = '', usagePlanId = ''] = id.split(':');
  return { keyId, usagePlanId };
}

function identify({ keyId, usagePlanId }: ReturnType<typeof addressOf>): Physical<UsagePlanKeyAttribute> {
  const Id = `${keyId}:${usagePlanId}`;
  return { id: Id, ref: Id, attributes: { Id } };
}

export const usagePlanKey = defineProvider<UsagePlanKey, UsagePlanKeyAttribute>({
  type: 'AWS::ApiGateway::UsagePlanKey',
  identity: { by: 'place', within: ['KeyId', 'UsagePlanId'] },
  ref: 'accepted',
  attributes: { Id: { from: 'accepted' } },
  createdWith: ['KeyId', 'KeyType', 'UsagePlanId'],
  facets: [],

  async create({ aws, properties: { KeyId: keyId, KeyType: keyType, UsagePlanId: usagePlanId } }) {
    await explaining(
      aws.send(apiGateway, new CreateUsagePlanKeyCommand({ keyId, keyType, usagePlanId })),
      { message: /multiple Usage Plans with the same API Stage/i },
      {
        code: 'key-in-two-plans',
        summary: 'the key is already in another usage plan for the same stage',
        next: 'take it out of the old plan in one deploy, and add it to the new one in the next.',
      },
    );
    return identify({ keyId, usagePlanId });
  },

  async read({ aws, id }) {
    const address = addressOf(id);
    const live = await aws.sendIfExists(apiGateway, new GetUsagePlanKeyCommand(address));
    if (!live) return undefined;
    return {
      ...identify(address),
      properties: { KeyId: live.id, KeyType: live.type, UsagePlanId: address.usagePlanId },
    };
  },

  async find({ aws, properties: { KeyId: keyId, UsagePlanId: usagePlanId } }) {
    const address = { keyId, usagePlanId };
    return (await aws.sendIfExists(apiGateway, new GetUsagePlanKeyCommand(address))) && identify(address);
  },

  async list({ aws }) {
    const inPlan = async (usagePlanId: string) => {
      const keys = await allItems(aws, (page) => new GetUsagePlanKeysCommand({ usagePlanId, ...page }));
      return idsOf(keys).map((keyId) => identify({ keyId, usagePlanId }).id);
    };
    return (await allFinished(idsOf(await allPlans(aws)).map(inPlan))).flat();
  },

  async delete({ aws, id }) {
    await aws.sendIfExists(apiGateway, new DeleteUsagePlanKeyCommand(addressOf(id)));
  },
});

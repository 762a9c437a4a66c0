import {
  DeleteResourcePolicyCommand,
  GetResourcePolicyCommand,
  PutResourcePolicyCommand,
} from '@aws-sdk/client-secrets-manager';
import type { Aws } from '../../aws/aws.ts';
import { secretsManager } from '../../aws/services/secrets-manager.ts';
import { allFinished } from '../../core/collections.ts';
import type { ResourcePolicy, ResourcePolicyAttribute } from '../../schema/generated/aws-secretsmanager.ts';
import { defineProvider } from '../define.ts';
import { facetsOf } from '../parts/facets.ts';
import { parsed, text } from '../parts/shapes.ts';
import { allSecrets, identify, sendUnlessDeleted } from './secrets.ts';

const SETTINGS = ['ResourcePolicy', 'BlockPublicPolicy'] as const;

function put(aws: Aws, SecretId: string, { ResourcePolicy: document, BlockPublicPolicy }: ResourcePolicy) {
  const request = { SecretId, ResourcePolicy: text(document), BlockPublicPolicy };
  return aws.send(secretsManager, new PutResourcePolicyCommand(request));
}

async function policyOn(aws: Aws, SecretId: string) {
  const live = await sendUnlessDeleted(aws, new GetResourcePolicyCommand({ SecretId }));
  return live?.ResourcePolicy ? live : undefined;
}

const document = facetsOf<ResourcePolicy>().together(SETTINGS, async ({ aws, id, properties }) => {
  await put(aws, id, properties);
});

export const resourcePolicy = defineProvider<ResourcePolicy, ResourcePolicyAttribute>({
  type: 'AWS::SecretsManager::ResourcePolicy',
  identity: { by: 'place', within: ['SecretId'] },
  ref: 'accepted',
  attributes: { Id: { from: 'accepted' } },
  createdWith: ['SecretId', ...SETTINGS],
  facets: [document],

  create: async ({ aws, properties }) => identify(await put(aws, properties.SecretId, properties)),

  async read({ aws, id, properties }) {
    const live = await policyOn(aws, id);
    if (!live) return undefined;
    const ResourcePolicy = parsed(live.ResourcePolicy);
    return { ...identify(live), properties: { SecretId: properties.SecretId ?? id, ResourcePolicy } };
  },

  async find({ aws, properties }) {
    const live = await policyOn(aws, properties.SecretId);
    return live && identify(live);
  },

  async list({ aws }) {
    const policies = await allFinished((await allSecrets(aws)).map((secret) => policyOn(aws, identify(secret).id)));
    return policies.flatMap((live) => (live ? identify(live).id : []));
  },

  async delete({ aws, id }) {
    await sendUnlessDeleted(aws, new DeleteResourcePolicyCommand({ SecretId: id }));
  },
});

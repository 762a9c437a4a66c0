import { randomUUID } from 'node:crypto';
import {
  CreateSecretCommand,
  DeleteSecretCommand,
  PutSecretValueCommand,
  TagResourceCommand,
  UntagResourceCommand,
  UpdateSecretCommand,
} from '@aws-sdk/client-secrets-manager';
import { secretsManager } from '../../aws/services/secrets-manager.ts';
import type { Secret, SecretAttribute } from '../../schema/generated/aws-secretsmanager.ts';
import { defineProvider } from '../define.ts';
import { facetsOf } from '../parts/facets.ts';
import { keysOf, pick, unlessEmpty } from '../parts/shapes.ts';
import { tagList, tagsFacet, usersTags } from '../parts/tags.ts';
import { awaitReplicas, removeAllReplicas, replicas } from './replicas.ts';
import { newValue } from './secret-value.ts';
import { allSecrets, describeSecret, holderOfName, identify } from './secrets.ts';

const RESETS = { Description: '', KmsKeyId: '', Type: '' };
const SETTINGS = keysOf(RESETS);

const facets = facetsOf<Secret>();

const settings = facets.merged(RESETS, async (patch, { aws, id }) => {
  await aws.send(secretsManager, new UpdateSecretCommand({ SecretId: id, ...patch }));
});

/** No other change may send a value: it would overwrite one that was rotated. Removing both properties keeps it too. */
const value = facets.together(['SecretString', 'GenerateSecretString'], async ({ aws, id, properties }) => {
  const SecretString = await newValue(aws, properties);
  if (SecretString === undefined) return;
  // With a token of ours, a call that is sent twice makes one version.
  const put = new PutSecretValueCommand({ SecretId: id, SecretString, ClientRequestToken: randomUUID() });
  await aws.send(secretsManager, put);
});

const tags = tagsFacet<Secret>({
  add: (Tags, { aws, id }) => aws.send(secretsManager, new TagResourceCommand({ SecretId: id, Tags })),
  remove: (TagKeys, { aws, id }) => aws.send(secretsManager, new UntagResourceCommand({ SecretId: id, TagKeys })),
});

export const secret = defineProvider<Secret, SecretAttribute>({
  type: 'AWS::SecretsManager::Secret',
  identity: {
    by: 'name',
    property: 'Name',
    // CDK works out `secretName` from the ARN, and relies on a generated name having exactly one hyphen.
    generated: { maxLength: 256, stem: (_, logicalId) => [logicalId.replaceAll('-', '')] },
  },
  ref: 'ready',
  attributes: { Id: { from: 'ready' } },
  sensitive: ['SecretString'],
  createdWith: ['Name', 'SecretString', 'GenerateSecretString', 'Tags', ...SETTINGS],
  facets: [settings, tags, replicas, value],

  async create({ aws, name, token, properties }) {
    const created = await aws.send(
      secretsManager,
      new CreateSecretCommand({
        ...pick(properties, SETTINGS),
        Name: name,
        SecretString: await newValue(aws, properties),
        ClientRequestToken: token,
        Tags: unlessEmpty(tagList(properties.Tags)),
      }),
    );
    return { ...identify(created), ready: true };
  },

  settle: awaitReplicas,

  // The value is never read: rotation is meant to change it, and drift must not show it.
  async read({ aws, id }) {
    const live = await describeSecret(aws, id);
    if (!live || live.DeletedDate) return undefined;
    const ReplicaRegions = (live.ReplicationStatus ?? []).map(({ Region = '', KmsKeyId }) => ({ Region, KmsKeyId }));
    return {
      ...identify(live),
      properties: { ...pick(live, ['Name', ...SETTINGS]), ReplicaRegions, Tags: usersTags(live.Tags) },
    };
  },

  async find({ aws, name }) {
    const live = await holderOfName(aws, name);
    return live && identify(live);
  },

  list: async ({ aws }) => (await allSecrets(aws)).map((live) => identify(live).id),

  // As in CloudFormation, there is no recovery window: it would hold the name for a week or more.
  async delete({ aws, id, properties }) {
    if (unlessEmpty(properties.ReplicaRegions)) await removeAllReplicas(aws, id);
    await aws.sendIfExists(secretsManager, new DeleteSecretCommand({ SecretId: id, ForceDeleteWithoutRecovery: true }));
  },
});

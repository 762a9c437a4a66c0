// AWS has no such object: an attachment is the fields in a secret's value that say how to reach a database.
import { randomUUID } from 'node:crypto';
import { GetSecretValueCommand, PutSecretValueCommand } from '@aws-sdk/client-secrets-manager';
import type { Aws } from '../../aws/aws.ts';
import { secretsManager } from '../../aws/services/secrets-manager.ts';
import { allFinished } from '../../core/collections.ts';
import { CrowflyError } from '../../core/errors.ts';
import { sameJson } from '../../core/json.ts';
import type {
  SecretTargetAttachment,
  SecretTargetAttachmentAttribute,
} from '../../schema/generated/aws-secretsmanager.ts';
import { defineProvider } from '../define.ts';
import { facetsOf } from '../parts/facets.ts';
import { pick, text } from '../parts/shapes.ts';
import { connectionTo, DOCUMENT_DB_ENGINE, isDescribedByRds } from './databases.ts';
import { fieldsOf } from './secret-value.ts';
import { allSecrets, identify, sendUnlessDeleted } from './secrets.ts';

type Fields = Record<string, unknown>;

const TARGET = ['TargetType', 'TargetId'] as const;

/** `dbname` always stays, and `ssl` outside DocumentDB: apps write those themselves too. */
function withoutConnection(fields: Fields): Fields {
  const ours = ['engine', 'host', 'port', 'dbInstanceIdentifier', 'dbClusterIdentifier'];
  if (fields.engine === DOCUMENT_DB_ENGINE) ours.push('ssl');
  return Object.fromEntries(Object.entries(fields).filter(([name]) => !ours.includes(name)));
}

async function store(aws: Aws, SecretId: string, fields: Fields) {
  const request = { SecretId, SecretString: text(fields), ClientRequestToken: randomUUID() };
  await aws.send(secretsManager, new PutSecretValueCommand(request));
}

async function attach(aws: Aws, SecretId: string, properties: SecretTargetAttachment) {
  const connection = await connectionTo(aws, properties);
  const live = await aws.send(secretsManager, new GetSecretValueCommand({ SecretId }));
  const fields = fieldsOf(live.SecretString ?? '');
  if (!fields) {
    throw new CrowflyError({
      code: 'secret-not-json',
      summary: `the value of secret ${live.Name} is not a JSON object, so the database's address cannot be added to it`,
      next: 'give it a value like {"username":"admin","password":"..."}.',
    });
  }
  const wanted = { ...withoutConnection(fields), ...connection };
  if (!sameJson(fields, wanted)) await store(aws, SecretId, wanted);
  return identify(live);
}

async function attachmentOf(aws: Aws, SecretId: string) {
  const live = await sendUnlessDeleted(aws, new GetSecretValueCommand({ SecretId }));
  const fields = fieldsOf(live?.SecretString ?? '');
  const target = fields?.dbInstanceIdentifier ?? fields?.dbClusterIdentifier;
  return live && fields?.host && typeof target === 'string' ? { physical: identify(live), fields, target } : undefined;
}

function targetTypeOf({ engine, dbInstanceIdentifier }: Fields): string {
  if (engine === 'redshift') return 'AWS::Redshift::Cluster';
  return `AWS::${engine === DOCUMENT_DB_ENGINE ? 'DocDB' : 'RDS'}::DB${dbInstanceIdentifier ? 'Instance' : 'Cluster'}`;
}

const target = facetsOf<SecretTargetAttachment>().together(TARGET, async ({ aws, id, properties }) => {
  await attach(aws, id, properties);
});

export const targetAttachment = defineProvider<SecretTargetAttachment, SecretTargetAttachmentAttribute>({
  type: 'AWS::SecretsManager::SecretTargetAttachment',
  identity: { by: 'place', within: ['SecretId'] },
  ref: 'accepted',
  attributes: { Id: { from: 'accepted' } },
  needsReady: true,
  createdWith: ['SecretId', ...TARGET],
  facets: [target],
  needsCloudControl: ({ TargetType }) => TargetType !== undefined && !isDescribedByRds(TargetType),

  create: ({ aws, properties }) => attach(aws, properties.SecretId, properties),

  async read({ aws, id, properties }) {
    const live = await attachmentOf(aws, id);
    if (!live) return undefined;
    // RDS puts identifiers in lower case, and accepts an ARN for one.
    const asWritten = properties.TargetId?.split(':').at(-1)?.toLowerCase() === live.target.toLowerCase();
    const shown = { SecretId: id, TargetId: live.target, TargetType: targetTypeOf(live.fields) };
    return {
      ...live.physical,
      properties: { ...shown, ...pick(properties, asWritten ? ['SecretId', 'TargetId'] : ['SecretId']) },
    };
  },

  find: async ({ aws, properties }) => (await attachmentOf(aws, properties.SecretId))?.physical,

  async list({ aws }) {
    const found = await allFinished((await allSecrets(aws)).map((secret) => attachmentOf(aws, identify(secret).id)));
    return found.flatMap((live) => live?.physical.id ?? []);
  },

  async delete({ aws, id }) {
    const live = await attachmentOf(aws, id);
    if (live) await store(aws, id, withoutConnection(live.fields));
  },
});

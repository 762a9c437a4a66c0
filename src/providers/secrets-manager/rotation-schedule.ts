import { randomUUID } from 'node:crypto';
import { CancelRotateSecretCommand, RotateSecretCommand } from '@aws-sdk/client-secrets-manager';
import type { Aws } from '../../aws/aws.ts';
import { secretsManager } from '../../aws/services/secrets-manager.ts';
import type { RotationSchedule, RotationScheduleAttribute } from '../../schema/generated/aws-secretsmanager.ts';
import { defineProvider } from '../define.ts';
import { facetsOf } from '../parts/facets.ts';
import { pick } from '../parts/shapes.ts';
import { allSecrets, describeSecret, identify, sendUnlessDeleted } from './secrets.ts';

const SETTINGS = [
  'RotationLambdaARN',
  'RotationRules',
  'ExternalSecretRotationMetadata',
  'ExternalSecretRotationRoleArn',
] as const;

/** The token makes a call that is sent twice rotate once. Rotation then goes on in the background. */
function rotate(aws: Aws, SecretId: string, properties: RotationSchedule, ClientRequestToken: string) {
  const RotateImmediately = properties.RotateImmediatelyOnUpdate;
  const request = { ...pick(properties, SETTINGS), SecretId, RotateImmediately, ClientRequestToken };
  return aws.send(secretsManager, new RotateSecretCommand(request));
}

async function rotating(aws: Aws, secretId: string) {
  const live = await describeSecret(aws, secretId);
  return live?.RotationEnabled && !live.DeletedDate ? live : undefined;
}

const settings = facetsOf<RotationSchedule>().together(SETTINGS, async ({ aws, id, site, previous, properties }) => {
  const removed = SETTINGS.filter((name) => previous[name] !== undefined && properties[name] === undefined);
  if (removed.length > 0) site.warn(`Secrets Manager cannot clear ${removed.join(' or ')}, and keeps what it had.`);
  await rotate(aws, id, properties, randomUUID());
});

export const rotationSchedule = defineProvider<RotationSchedule, RotationScheduleAttribute>({
  type: 'AWS::SecretsManager::RotationSchedule',
  identity: { by: 'place', within: ['SecretId'] },
  ref: 'accepted',
  attributes: { Id: { from: 'accepted' } },
  // The function is invoked at once: to rotate, or else to test that it could.
  needsReady: true,
  runsCode: 'at-once',
  viaCloudControl: ['HostedRotationLambda'],
  createdWith: ['SecretId', ...SETTINGS],
  options: ['RotateImmediatelyOnUpdate'],
  facets: [settings],

  create: async ({ aws, token, properties }) => identify(await rotate(aws, properties.SecretId, properties, token)),

  async read({ aws, id, properties }) {
    const live = await rotating(aws, id);
    if (!live) return undefined;
    const shown = pick(live, SETTINGS) as Partial<RotationSchedule>;
    return { ...identify(live), properties: { SecretId: properties.SecretId ?? id, ...shown } };
  },

  async find({ aws, properties }) {
    const live = await rotating(aws, properties.SecretId);
    // A secret that a service such as RDS manages rotates from the start, and a schedule only changes when.
    return live && !live.OwningService ? identify(live) : undefined;
  },

  list: async ({ aws }) => (await allSecrets(aws)).flatMap((live) => (live.RotationEnabled ? identify(live).id : [])),

  async delete({ aws, id }) {
    if (await rotating(aws, id)) await sendUnlessDeleted(aws, new CancelRotateSecretCommand({ SecretId: id }));
  },
});

import { SecretsManager } from '@aws-sdk/client-secrets-manager';
import { expect, onTestFinished, test } from 'vitest';
import { secret } from '../../src/providers/secrets-manager/secret.ts';
import { loadSchemas } from '../../src/schema/load.ts';
import { ifExists, tags, uniqueName } from '../support/aws.js';
import { answer, useSandbox } from '../support/sandbox.js';
import { useLife } from './life.js';

const schemas = await loadSchemas([secret.type]);
const sandbox = useSandbox();
const lifeOf = useLife(sandbox);
const life = () => lifeOf(secret, schemas.get(secret.type));
const secrets = (region) => sandbox.client(SecretsManager, region);

const create = async (properties) => (await life().create(life().intend(properties))).resource;

test.each([{ GenerateSecretString: {} }, { SecretString: 'first' }])(
  'a rotated value outlives edits beside %j',
  async (source) => {
    const resource = await create(source);
    const { VersionId } = await secrets().putSecretValue({ SecretId: resource.id, SecretString: 'rotated' });
    await life().update(resource, { ...source, Description: 'edited', Tags: tags({ team: 'blue' }) });
    const current = await secrets().getSecretValue({ SecretId: resource.id });
    expect(current).toMatchObject({ SecretString: 'rotated', VersionId });
  },
);

test.each([
  [{ SecretString: 'hunter2', GenerateSecretString: {} }, 'cannot have both'],
  [{ GenerateSecretString: { SecretStringTemplate: '{}' } }, 'work only together'],
  [{ GenerateSecretString: { GenerateStringKey: 'pin' } }, 'work only together'],
  [{ GenerateSecretString: { SecretStringTemplate: 'hunter2', GenerateStringKey: 'pin' } }, 'not a JSON object'],
  [{ GenerateSecretString: { SecretStringTemplate: '[]', GenerateStringKey: 'pin' } }, 'not a JSON object'],
  [{ GenerateSecretString: { SecretStringTemplate: '{"pin":"hunter2"}', GenerateStringKey: 'pin' } }, 'already has'],
])('%j is refused, and not quoted', async (properties, reason) => {
  const Name = uniqueName('refused');
  const error = await create({ ...properties, Name }).catch((thrown) => thrown);
  expect(error.message).toContain(reason);
  expect(JSON.stringify(error.problems)).not.toContain('hunter2');
  expect(await ifExists(secrets().describeSecret({ SecretId: Name }))).toBeUndefined();
});

test('a name held by a secret in its recovery window is refused', async () => {
  const Name = uniqueName('recoverable');
  const resource = await create({ Name, SecretString: 'old' });
  await secrets().deleteSecret({ SecretId: Name, RecoveryWindowInDays: 7 });
  await expect(secret.find(life().intend({ Name }))).rejects.toThrow('can still be restored');
  expect(await life().read(resource)).toBeUndefined();
});

test('a name held by a secret that is being deleted by force is waited for', async () => {
  const Name = uniqueName('going');
  let looks = 0;
  onTestFinished(
    sandbox.intercept((call, forward) => (looks++ === 0 ? answer(call, { Name, DeletedDate: new Date() }) : forward())),
  );
  expect(await secret.find(life().intend({ Name }))).toBeUndefined();
  expect(looks).toBe(2);
});

test("a replica that fails is reported, and the stranger in its way outlives the secret's deletion", async () => {
  const Name = uniqueName('replicated');
  await secrets('eu-west-1').createSecret({ Name, SecretString: 'theirs' });
  const creation = life().intend({ Name, SecretString: 'ours', ReplicaRegions: [{ Region: 'eu-west-1' }] });
  await expect(life().create(creation)).rejects.toThrow('could not be replicated to eu-west-1');

  await life().delete({ ...(await secret.find(creation)), properties: creation.properties });
  expect(await secret.find(creation)).toBeUndefined();
  expect(await secrets('eu-west-1').getSecretValue({ SecretId: Name })).toMatchObject({ SecretString: 'theirs' });
});

import { CognitoIdentityProvider } from '@aws-sdk/client-cognito-identity-provider';
import { expect, test } from 'vitest';
import { useSubjects } from './subject.js';

const { sandbox, subject, editing, refusingOnce, callsOf } = useSubjects();
const lifeOf = (name) => subject(`AWS::Cognito::${name}`);
const idp = () => sandbox.client(CognitoIdentityProvider);
const givenPool = async () => (await idp().createUserPool({ PoolName: 'pool' })).UserPool.Id;

test('a pool without second factors takes one call', async () => {
  const pools = await lifeOf('UserPool');
  expect(await callsOf(() => pools.make({ MfaConfiguration: 'OFF' }))).toEqual(['CreateUserPool']);
});

test('an unknown second factor is refused before the pool is made', async () => {
  const pools = await lifeOf('UserPool');
  const making = () => expect(pools.make({ EnabledMfas: ['TOTP'] })).rejects.toThrow('EnabledMfas has TOTP');
  expect(await callsOf(making)).toEqual([]);
});

test.each([[{ Name: 'plan', AttributeDataType: 'Number' }], [{ Name: 'email', Required: true }]])(
  'an edit to the attribute %j is refused before anything changes, and can be rolled back',
  async (attribute) => {
    const pools = await lifeOf('UserPool');
    const pool = await pools.make({ Schema: [{ Name: 'plan', AttributeDataType: 'String' }] });
    const edited = { Schema: [attribute], UserPoolName: 'renamed' };
    const updating = () =>
      expect(pools.update(pool, edited)).rejects.toThrow(`attribute ${attribute.Name} of a user pool`);
    expect(await callsOf(updating)).toEqual(['DescribeUserPool']);
    const restored = await pools.update({ ...pool, properties: edited }, pool.properties);
    expect((await pools.read(restored)).properties).toMatchObject(pool.properties);
  },
);

test("an update keeps other people's tags", async () => {
  const pools = await lifeOf('UserPool');
  const pool = await pools.make({});
  await idp().tagResource({ ResourceArn: pool.attributes.Arn, Tags: { cost: 'shared' } });
  const updated = await pools.update(pool, { AutoVerifiedAttributes: ['email'] });
  expect((await pools.read(updated)).properties.UserPoolTags).toEqual({ cost: 'shared' });
});

test('a protected pool says how to delete it', async () => {
  const pools = await lifeOf('UserPool');
  const pool = await pools.make({ DeletionProtection: 'ACTIVE' });
  await expect(pools.delete(pool)).rejects.toMatchObject({ code: 'deletion-protected' });
});

test('a lost client is not confused with a namesake that is older or has other settings', async () => {
  const [clients, UserPoolId] = await Promise.all([lifeOf('UserPoolClient'), givenPool()]);
  const written = { UserPoolId, ClientName: 'web', ReadAttributes: ['email', 'name'] };
  await idp().createUserPoolClient({ ...written, ReadAttributes: ['email'] });
  await idp().createUserPoolClient({ ...written, GenerateSecret: true });
  const creation = clients.intend(written);
  expect(await clients.find(creation)).toBeUndefined();
  const { UserPoolClient } = await idp().createUserPoolClient({ ...written, ReadAttributes: ['name', 'email'] });
  expect(await clients.find(creation)).toMatchObject({ ref: UserPoolClient.ClientId });
  expect(await clients.find({ ...creation, since: creation.since + 3_600_000 })).toBeUndefined();
});

test('a client waits for a provider that it names as text', async () => {
  const [clients, UserPoolId] = await Promise.all([lifeOf('UserPoolClient'), givenPool()]);
  const message = `The provider Google does not exist for User Pool ${UserPoolId}.`;
  refusingOnce('CreateUserPoolClient', { code: 'InvalidParameterException', message });
  expect(await callsOf(() => clients.make({ UserPoolId }))).toEqual(['CreateUserPoolClient', 'CreateUserPoolClient']);
});

test('a domain is waited for, and fails when Cognito gives up', async () => {
  const [domains, UserPoolId] = await Promise.all([lifeOf('UserPoolDomain'), givenPool()]);
  editing(
    'DescribeUserPoolDomain',
    ...['CREATING', 'FAILED'].map((Status) => (output) => Object.assign(output.DomainDescription, { Status })),
  );
  await expect(domains.make({ UserPoolId, Domain: 'failing' })).rejects.toMatchObject({ code: 'domain-failed' });
});

test('a domain that has passed to another pool is left alone', async () => {
  const [domains, UserPoolId, other] = await Promise.all([lifeOf('UserPoolDomain'), givenPool(), givenPool()]);
  const domain = await domains.make({ UserPoolId, Domain: 'moved' });
  await idp().deleteUserPoolDomain({ UserPoolId, Domain: 'moved' });
  await idp().createUserPoolDomain({ UserPoolId: other, Domain: 'moved' });
  expect(await callsOf(() => domains.delete(domain))).toEqual(['DescribeUserPoolDomain']);
  await expect(domains.make({ UserPoolId, Domain: 'moved' })).rejects.toMatchObject({ code: 'name-taken' });
});

test('reading an identity provider does not give its secret', async () => {
  const [providers, UserPoolId] = await Promise.all([lifeOf('UserPoolIdentityProvider'), givenPool()]);
  const ProviderDetails = { client_id: 'app', client_secret: 'hushhush' };
  const google = await providers.make({ UserPoolId, ProviderName: 'Google', ProviderType: 'Google', ProviderDetails });
  expect((await providers.read(google)).properties.ProviderDetails).toEqual({ client_id: 'app' });
});

test('two role mappings for one provider are refused', async () => {
  const attachments = await lifeOf('IdentityPoolRoleAttachment');
  const RoleMappings = {
    'graph.facebook.com': { Type: 'Token' },
    again: { Type: 'Token', IdentityProvider: 'graph.facebook.com' },
  };
  await expect(attachments.make({ IdentityPoolId: 'us-east-1:0', RoleMappings })).rejects.toThrow(
    'two mappings for graph.facebook.com',
  );
});

import { ApiGatewayV2 } from '@aws-sdk/client-apigatewayv2';
import { expect, onTestFinished, test } from 'vitest';
import { useSubjects } from './subject.js';

const { sandbox, subject, staging, editing, refusingOnce, callsOf } = useSubjects();
const lifeOf = (name) => subject(`AWS::ApiGatewayV2::${name}`);
const client = () => sandbox.client(ApiGatewayV2);
const HTTP = { Name: 'api', ProtocolType: 'HTTP' };
const givenApi = async () => (await client().createApi(HTTP)).ApiId;
const proxy = (ApiId) => ({
  ApiId,
  IntegrationType: 'HTTP_PROXY',
  IntegrationMethod: 'ANY',
  IntegrationUri: 'https://example.com',
  PayloadFormatVersion: '1.0',
});

test('each part of an HTTP API takes one call', async () => {
  const [apis, integrations, routes, stages] = await Promise.all(['Api', 'Integration', 'Route', 'Stage'].map(lifeOf));
  const calls = await callsOf(async () => {
    const { ref: ApiId } = await apis.make({ ...HTTP, CorsConfiguration: { AllowOrigins: ['*'] } });
    const { ref } = await integrations.make(proxy(ApiId));
    await routes.make({ ApiId, RouteKey: 'GET /', Target: `integrations/${ref}` });
    await stages.make({ ApiId, StageName: '$default', AutoDeploy: true });
  });
  expect(calls).toEqual(['CreateApi', 'CreateIntegration', 'CreateRoute', 'CreateStage']);
});

test('writes to one API never overlap', async () => {
  const [routes, ApiId] = await Promise.all([lifeOf('Route'), givenApi()]);
  const inFlight = [];
  let writing = 0;
  onTestFinished(
    sandbox.intercept(async (_call, forward) => {
      inFlight.push(++writing);
      return forward().finally(() => writing--);
    }),
  );
  await Promise.all(['GET /a', 'GET /b', 'GET /c'].map((RouteKey) => routes.make({ ApiId, RouteKey })));
  expect(inFlight).toEqual([1, 1, 1]);
});

test("someone else's write is waited for, and a taken route key is not", async () => {
  const [routes, ApiId] = await Promise.all([lifeOf('Route'), givenApi()]);
  const message = 'Unable to complete operation due to concurrent modification. Please try again later.';
  refusingOnce('CreateRoute', { status: 409, code: 'ConflictException', message });
  const make = () => routes.make({ ApiId, RouteKey: 'GET /' });
  expect(await callsOf(make)).toEqual(['CreateRoute', 'CreateRoute']);
  expect(await callsOf(() => expect(make()).rejects.toThrow('already exists'))).toEqual(['CreateRoute']);
});

test('a stage waits for the routes that its settings name', async () => {
  const [stages, ApiId] = await Promise.all([lifeOf('Stage'), givenApi()]);
  const RouteSettings = { 'GET /late': { ThrottlingBurstLimit: 1 } };
  staging('CreateStage', [
    (_call, forward) => forward().finally(() => client().createRoute({ ApiId, RouteKey: 'GET /late' })),
  ]);
  const calls = await callsOf(() => stages.make({ ApiId, StageName: 'live', RouteSettings }));
  expect(calls).toEqual(['CreateStage', 'CreateRoute', 'CreateStage']);
  expect(await client().getStage({ ApiId, StageName: 'live' })).toMatchObject({ RouteSettings });
});

test('an integration is found only by exactly its settings, and only if no other resource holds it', async () => {
  const [integrations, ApiId] = await Promise.all([lifeOf('Integration'), givenApi()]);
  await integrations.make(proxy(ApiId));
  await client().createIntegration({ ...proxy(ApiId), Description: 'theirs' });
  await client().createIntegration({ ...proxy(ApiId), TimeoutInMillis: 5000 });
  const creation = integrations.intend(proxy(ApiId));
  expect(await integrations.find(creation)).toBeUndefined();
  const { IntegrationId } = await client().createIntegration(proxy(ApiId));
  expect(await integrations.find(creation)).toMatchObject({ ref: IntegrationId });
});

test('an API keeps its tags through an import that replaces them', async () => {
  const apis = await lifeOf('Api');
  editing('ReimportApi', async (output) => {
    const ResourceArn = `arn:aws:apigateway:us-east-1::/apis/${output.ApiId}`;
    await client().untagResource({ ResourceArn, TagKeys: Object.keys(output.Tags) });
    output.Tags = {};
  });
  const creation = apis.intend({
    Body: { openapi: '3.0.1', info: { title: 'imported' }, paths: {} },
    Tags: { team: 'red' },
  });
  const { resource } = await apis.create(creation);
  expect(await apis.find(creation)).toMatchObject({ id: resource.id });
  expect(await client().getApi({ ApiId: resource.id })).toMatchObject({ Name: 'imported', Tags: { team: 'red' } });
});

test('an API with two definitions is refused before it is made', async () => {
  const apis = await lifeOf('Api');
  const both = { Body: {}, BodyS3Location: { Bucket: 'bucket', Key: 'key' } };
  expect(await callsOf(() => expect(apis.make(both)).rejects.toThrow('both Body and BodyS3Location'))).toEqual([]);
});

test('a deployment goes to the stage that it names, and stays while a stage serves it', async () => {
  const [deployments, ApiId] = await Promise.all([lifeOf('Deployment'), givenApi()]);
  await client().createRoute({ ApiId, RouteKey: '$default' });
  for (const StageName of ['blue', 'green']) await client().createStage({ ApiId, StageName });
  const served = async () => (await client().getStages({ ApiId })).Items.map(({ DeploymentId }) => DeploymentId);
  const deployment = await deployments.make({ ApiId, StageName: 'blue' });
  expect(await served()).toEqual([deployment.ref, undefined]);
  await deployments.update(deployment, { ApiId, StageName: 'green' });
  expect(await served()).toEqual([deployment.ref, deployment.ref]);
  await deployments.delete(deployment);
  expect(await deployments.read(deployment)).toBeDefined();
});

test('a lost deployment is not confused with an older snapshot', async () => {
  const [deployments, ApiId] = await Promise.all([lifeOf('Deployment'), givenApi()]);
  await client().createRoute({ ApiId, RouteKey: '$default' });
  await client().createDeployment({ ApiId });
  const creation = deployments.intend({ ApiId });
  expect(await deployments.find({ ...creation, since: creation.since + 2000 })).toBeUndefined();
});

test('a VPC link is waited for, and its failure gives the reason', async () => {
  const links = await lifeOf('VpcLink');
  const states = [{ VpcLinkStatus: 'PENDING' }, { VpcLinkStatus: 'FAILED', VpcLinkStatusMessage: 'No free address' }];
  editing('GetVpcLink', ...states.map((state) => (link) => Object.assign(link, state)));
  const making = links.make({ Name: 'link', SubnetIds: ['subnet-1'] });
  await expect(making).rejects.toMatchObject({ problems: [{ code: 'vpc-link-failed', detail: 'No free address' }] });
});

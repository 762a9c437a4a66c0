import { APIGateway } from '@aws-sdk/client-api-gateway';
import { expect, onTestFinished, test } from 'vitest';
import { providers } from '../../src/providers/api-gateway/index.ts';
import { loadSchemas } from '../../src/schema/load.ts';
import { answer, outputOf, useSandbox } from '../support/sandbox.js';
import { useLife } from './life.js';
import { givenApi } from './rest-apis.js';

const sandbox = useSandbox();
const lifeOf = useLife(sandbox);
const schemas = await loadSchemas(providers.map(({ type }) => type));

function subject(name) {
  const type = `AWS::ApiGateway::${name}`;
  const life = lifeOf(
    providers.find((provider) => provider.type === type),
    schemas.get(type),
  );
  return { ...life, create: async (properties) => (await life.create(life.intend(properties))).resource };
}

test('what API Gateway cannot do is refused with its cause', async () => {
  const { api: RestApiId, root } = await givenApi()(sandbox);
  const paths = subject('Resource');
  await paths.create({ RestApiId, ParentId: root, PathPart: '{id}' });
  await expect(paths.create({ RestApiId, ParentId: root, PathPart: '{name}' })).rejects.toThrow(
    '{name} would be the second path variable',
  );
  await expect(subject('RestApi').create({ Body: {}, BodyS3Location: { Bucket: 'b', Key: 'k' } })).rejects.toThrow(
    'both Body and BodyS3Location',
  );
  const RequestParameters = { 'method.request.path.id': 'yes' };
  await expect(
    subject('Method').create({ RestApiId, ResourceId: root, HttpMethod: 'GET', RequestParameters }),
  ).rejects.toThrow('method.request.path.id is neither true nor false');

  const [deployments, stages] = [subject('Deployment'), subject('Stage')];
  const deployment = await deployments.create({ RestApiId });
  const stage = await stages.create({ RestApiId, DeploymentId: deployment.ref });
  await expect(deployments.delete(deployment)).rejects.toThrow('a stage still serves this deployment');
  await expect(
    stages.update(stage, { ...stage.properties, MethodSettings: [{ MetricsEnabled: true }] }),
  ).rejects.toThrow('lacks its ResourcePath or its HttpMethod');
});

test('a deployment leaves a stage that it did not make', async () => {
  const { api: restApiId } = await givenApi(async (client, api) => {
    await client.createDeployment({ ...api, stageName: 'theirs' });
  })(sandbox);
  const deployments = subject('Deployment');
  const deployment = await deployments.create({ RestApiId: restApiId, StageName: 'theirs' });
  await deployments.delete(deployment);
  const stage = await sandbox.client(APIGateway).getStage({ restApiId, stageName: 'theirs' });
  expect(stage.deploymentId).toBe(deployment.ref);
});

test('an API whose endpoint is pending is waited for, and its failure is reported', async () => {
  const statuses = ['PENDING', 'FAILED'];
  onTestFinished(
    sandbox.intercept(async (call, forward) => {
      const reply = await forward();
      if (!/^(Create|Get)RestApi$/.test(call.operation)) return reply;
      return answer(call, { ...outputOf(call, reply), apiStatus: statuses.shift() });
    }),
  );
  await expect(subject('RestApi').create({ Name: 'slow' })).rejects.toThrow("could not set up the API's endpoint");
});

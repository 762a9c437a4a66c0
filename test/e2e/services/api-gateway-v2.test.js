import { ApiGatewayV2 } from '@aws-sdk/client-apigatewayv2';
import { expect, test } from 'vitest';
import { ACCOUNT } from '../../support/aws.js';
import { cdk, newProject, resourceWrites } from '../../support/project.js';
import { useSandbox } from '../../support/sandbox.js';

const sandbox = useSandbox();
const {
  aws_apigatewayv2: gateway,
  aws_apigatewayv2_authorizers: authorizers,
  aws_apigatewayv2_integrations: integrations,
} = cdk;

const DomainName = 'api.example.com';

function httpApi(stack, version) {
  const certificate = cdk.aws_certificatemanager.Certificate.fromCertificateArn(
    stack,
    'Certificate',
    `arn:aws:acm:us-east-1:${ACCOUNT}:certificate/${version}`,
  );
  const domainName = new gateway.DomainName(stack, 'Domain', { domainName: DomainName, certificate });
  const api = new gateway.HttpApi(stack, 'Http', { defaultDomainMapping: { domainName, mappingKey: `v${version}` } });
  const vpc = cdk.aws_ec2.Vpc.fromVpcAttributes(stack, 'Vpc', {
    vpcId: 'vpc-1',
    availabilityZones: ['us-east-1a'],
    privateSubnetIds: [`subnet-${version}`],
  });
  const listenerArn = `arn:aws:elasticloadbalancing:us-east-1:${ACCOUNT}:listener/net/orders/1/2`;
  const vpcLink = new gateway.VpcLink(stack, 'Link', { vpc });
  api.addRoutes({
    path: '/orders',
    integration: new integrations.HttpNlbIntegration(
      'Orders',
      cdk.aws_elasticloadbalancingv2.NetworkListener.fromNetworkListenerArn(stack, 'Listener', listenerArn),
      { vpcLink },
    ),
    authorizer: new authorizers.HttpJwtAuthorizer(`Tokens${version}`, 'https://login.example.com', {
      jwtAudience: [`app${version}`],
    }),
  });
  new cdk.CfnOutput(stack, 'Target', { value: domainName.regionalDomainName });
}

function socketApi(stack, version) {
  const api = new gateway.WebSocketApi(stack, 'Socket');
  const route = api.addRoute('ping', {
    integration: new integrations.WebSocketMockIntegration('Pong'),
    returnResponse: true,
  });
  const deployment = new gateway.CfnDeployment(stack, `Release${version}`, { apiId: api.apiId });
  deployment.node.addDependency(route);
  new gateway.CfnStage(stack, 'Live', { apiId: api.apiId, stageName: 'live', deploymentId: deployment.ref });
}

const apis = (version) => (stack) => {
  httpApi(stack, version);
  socketApi(stack, version);
};

async function expectLive(version) {
  const client = sandbox.client(ApiGatewayV2);
  const only = async (listing) => {
    const { Items } = await listing;
    expect(Items).toHaveLength(1);
    return Items[0];
  };
  const { Items } = await client.getApis({});
  const [http, socket] = ['HTTP', 'WEBSOCKET'].map((kind) => ({
    ApiId: Items.find(({ ProtocolType }) => ProtocolType === kind).ApiId,
  }));
  const [authorizer, link] = [await only(client.getAuthorizers(http)), await only(client.getVpcLinks({}))];
  expect(authorizer.JwtConfiguration.Audience).toEqual([`app${version}`]);
  expect(link.SubnetIds).toEqual([`subnet-${version}`]);
  expect(await only(client.getRoutes(http))).toMatchObject({
    AuthorizationType: 'JWT',
    AuthorizerId: authorizer.AuthorizerId,
  });
  expect(await only(client.getIntegrations(http))).toMatchObject({ ConnectionId: link.VpcLinkId });
  expect(await only(client.getApiMappings({ DomainName }))).toMatchObject({
    ...http,
    Stage: '$default',
    ApiMappingKey: `v${version}`,
  });
  const [endpoint] = (await client.getDomainName({ DomainName })).DomainNameConfigurations;
  expect(endpoint.CertificateArn).toMatch(new RegExp(`/${version}$`));

  const { RouteId } = await only(client.getRoutes(socket));
  expect(await only(client.getRouteResponses({ ...socket, RouteId }))).toMatchObject({ RouteResponseKey: '$default' });
  const { DeploymentId } = await only(client.getDeployments(socket));
  expect(await only(client.getStages(socket))).toMatchObject({ DeploymentId });
  return { DeploymentId, target: endpoint.ApiGatewayDomainName };
}

test('an HTTP API on its own domain and a WebSocket API are deployed, updated and destroyed', async () => {
  const project = await newProject(sandbox);
  const { output } = await project.deploy(apis(1));
  const first = await expectLive(1);
  expect(output).toContain(first.target);
  expect(resourceWrites((await project.deploy()).calls)).toEqual([]);

  await project.deploy(apis(2));
  expect((await expectLive(2)).DeploymentId).not.toBe(first.DeploymentId);

  await project.destroy();
  const client = sandbox.client(ApiGatewayV2);
  const left = await Promise.all([client.getApis({}), client.getDomainNames({}), client.getVpcLinks({})]);
  expect(left.flatMap(({ Items }) => Items)).toEqual([]);
});

import * as ec2 from 'aws-cdk-lib/aws-ec2';
import { App, CfnOutput, CfnParameter, Stack } from 'aws-cdk-lib/core';

const stack = new Stack(new App(), 'ClientVpn');
const certificate = new CfnParameter(stack, 'Certificate', {
  description: "The ARN of the server's certificate in ACM. Its issuer also signs the clients' certificates.",
}).valueAsString;

const vpc = new ec2.Vpc(stack, 'Vpc', { maxAzs: 2, natGateways: 1 });
const endpoint = vpc.addClientVpnEndpoint('Vpn', {
  cidr: '10.100.0.0/22',
  serverCertificateArn: certificate,
  clientCertificateArn: certificate,
  logging: false,
});

// Clients reach the internet through the VPC's NAT gateway.
endpoint.addAuthorizationRule('Internet', { cidr: '0.0.0.0/0' });
for (const subnet of vpc.privateSubnets) {
  endpoint.addRoute(`Internet${subnet.node.id}`, {
    cidr: '0.0.0.0/0',
    target: ec2.ClientVpnRouteTarget.subnet(subnet),
  });
}

new CfnOutput(stack, 'Endpoint', { value: endpoint.endpointId });

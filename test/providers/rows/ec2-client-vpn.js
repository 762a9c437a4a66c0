import { EC2 } from '@aws-sdk/client-ec2';
import { ACCOUNT, ifExists, tags } from '../../support/aws.js';
import { certificate, ENDPOINT } from '../../support/client-vpn.js';
import { givenNetwork, tagsOf } from '../../support/ec2.js';

async function givenEndpoint(sandbox) {
  const { ClientVpnEndpointId } = await sandbox.client(EC2).createClientVpnEndpoint(ENDPOINT);
  return { ...(await givenNetwork(sandbox)), endpoint: ClientVpnEndpointId };
}

async function observeEndpoint(sandbox, { id }) {
  const ec2 = sandbox.client(EC2);
  const [live] =
    (await ifExists(ec2.describeClientVpnEndpoints({ ClientVpnEndpointIds: [id] })))?.ClientVpnEndpoints ?? [];
  if (!live) return undefined;
  return { DnsServers: [], ...live, portal: 'SelfServicePortalUrl' in live, tags: tagsOf(live) };
}

async function observeAssociation(sandbox, { ref }, { endpoint }) {
  const { ClientVpnTargetNetworks } = await sandbox
    .client(EC2)
    .describeClientVpnTargetNetworks({ ClientVpnEndpointId: endpoint });
  return ClientVpnTargetNetworks.find(
    ({ AssociationId, Status }) => AssociationId === ref && Status.Code !== 'disassociated',
  );
}

const FIXED = {
  ...ENDPOINT,
  TagSpecifications: [{ ResourceType: 'client-vpn-endpoint', Tags: tags({ team: 'red' }) }],
};
const unread = ['AuthenticationOptions', 'DevicePostureOptions'];

function configured(n, VpcId, group) {
  const on = n === 2;
  const settings = {
    ServerCertificateArn: certificate(`server-${n}`),
    ConnectionLogOptions: { Enabled: true, CloudwatchLogGroup: `log-${n}` },
    Description: `vpn ${n}`,
    DnsServers: [`10.0.0.${n}`],
    VpnPort: on ? 1194 : 443,
    SplitTunnel: on,
    SessionTimeoutHours: on ? 8 : 10,
    DisconnectOnSessionTimeout: !on,
    ClientConnectOptions: {
      Enabled: true,
      LambdaFunctionArn: `arn:aws:lambda:us-east-1:${ACCOUNT}:function:AWSClientVPN-${n}`,
    },
    ClientLoginBannerOptions: { Enabled: true, BannerText: `hello ${n}` },
    ClientRouteEnforcementOptions: { Enforced: on },
    VpcId,
    SecurityGroupIds: [group],
  };
  const TrustProviders = [{ TrustProviderType: 'jamf', TenantId: `tenant-${n}` }];
  return {
    properties: {
      ...FIXED,
      ...settings,
      SelfServicePortal: on ? 'enabled' : 'disabled',
      DevicePostureOptions: { Enabled: true, TrustProviders },
    },
    live: { ...settings, portal: on, tags: { team: 'red' } },
    unread,
  };
}

const NEWER = "its calls are newer than the sandbox's API model: see ../client-vpn.test.js";

const RESET = {
  Description: '',
  DnsServers: [],
  VpnPort: 443,
  SplitTunnel: false,
  SessionTimeoutHours: 24,
  DisconnectOnSessionTimeout: true,
  ClientConnectOptions: { Enabled: false },
  ClientLoginBannerOptions: { Enabled: false },
  ClientRouteEnforcementOptions: { Enforced: false },
  portal: false,
};

export const rows = [
  {
    type: 'AWS::EC2::ClientVpnEndpoint',
    async given(sandbox) {
      const other = await givenNetwork(sandbox);
      return { ...(await givenNetwork(sandbox)), otherVpc: other.vpc, otherGroup: other.group };
    },
    observe: observeEndpoint,
    cannot: { 'change AuthorizationPolicy': NEWER, 'remove AuthorizationPolicy': NEWER },
    steps: ({ vpc, group, otherVpc, otherGroup }) => [
      configured(1, vpc, group),
      configured(2, otherVpc, otherGroup),
      { properties: FIXED, live: RESET, unread },
    ],
    replacement: () => ({
      ...ENDPOINT,
      TransportProtocol: 'tcp',
      EndpointIpAddressType: 'ipv4',
      TrafficIpAddressType: 'ipv4',
      TransitGatewayConfiguration: { TransitGatewayId: 'tgw-0123456789abcdef0' },
    }),
  },
  {
    type: 'AWS::EC2::ClientVpnTargetNetworkAssociation',
    title: 'of a subnet',
    given: givenEndpoint,
    observe: observeAssociation,
    steps: ({ endpoint, subnetA }) => [
      {
        properties: { ClientVpnEndpointId: endpoint, SubnetId: subnetA },
        live: { TargetNetworkId: subnetA, Status: { Code: 'associated' } },
      },
    ],
    replacement: ({ endpoint, subnetB }) => ({ ClientVpnEndpointId: endpoint, SubnetId: subnetB }),
  },
  {
    type: 'AWS::EC2::ClientVpnTargetNetworkAssociation',
    title: 'of a zone',
    given: givenEndpoint,
    observe: observeAssociation,
    steps: ({ endpoint }) => [
      {
        properties: { ClientVpnEndpointId: endpoint, AvailabilityZone: 'us-east-1a' },
        live: { AvailabilityZones: ['us-east-1a'] },
      },
    ],
    replacement: ({ endpoint }) => ({ ClientVpnEndpointId: endpoint, AvailabilityZoneId: 'use1-az2' }),
  },
  {
    type: 'AWS::EC2::ClientVpnRoute',
    async given(sandbox) {
      const given = await givenEndpoint(sandbox);
      await sandbox
        .client(EC2)
        .associateClientVpnTargetNetwork({ ClientVpnEndpointId: given.endpoint, SubnetId: given.subnetA });
      return given;
    },
    async observe(sandbox, _, { endpoint }) {
      const { Routes } = await sandbox.client(EC2).describeClientVpnRoutes({ ClientVpnEndpointId: endpoint });
      return Routes.find(({ Origin }) => Origin === 'add-route');
    },
    steps: ({ endpoint, subnetA }) => [
      {
        properties: {
          ClientVpnEndpointId: endpoint,
          DestinationCidrBlock: '0.0.0.0/0',
          TargetVpcSubnetId: subnetA,
          Description: 'out',
        },
        live: { DestinationCidr: '0.0.0.0/0', TargetSubnet: subnetA, Description: 'out', Status: { Code: 'active' } },
      },
    ],
    replacement: ({ endpoint, subnetA }) => ({
      ClientVpnEndpointId: endpoint,
      DestinationCidrBlock: '0.0.0.0/0',
      TargetVpcSubnetId: subnetA,
    }),
  },
  {
    type: 'AWS::EC2::ClientVpnAuthorizationRule',
    given: givenEndpoint,
    async observe(sandbox, { properties: { AccessGroupId = '' } }, { endpoint }) {
      const { AuthorizationRules } = await sandbox
        .client(EC2)
        .describeClientVpnAuthorizationRules({ ClientVpnEndpointId: endpoint });
      return AuthorizationRules.find(({ GroupId }) => GroupId === AccessGroupId);
    },
    steps: ({ endpoint }) => [
      {
        properties: {
          ClientVpnEndpointId: endpoint,
          TargetNetworkCidr: '10.0.0.0/16',
          AuthorizeAllGroups: true,
          Description: 'all',
        },
        live: { DestinationCidr: '10.0.0.0/16', AccessAll: true, Description: 'all' },
      },
    ],
    replacement: ({ endpoint }) => ({
      ClientVpnEndpointId: endpoint,
      TargetNetworkCidr: '10.0.0.0/16',
      AccessGroupId: 'admins',
    }),
  },
];

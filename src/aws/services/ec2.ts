import { EC2Client } from '@aws-sdk/client-ec2';
import { MINUTE } from '../../core/clock.ts';
import type { Service, TransientError } from '../service.ts';

const busy = (operation: RegExp, code: string, waitingFor: string, minutes: number): TransientError => ({
  operation,
  code,
  cause: 'busy',
  waitingFor,
  lastsAtMost: minutes * MINUTE,
});

export const ec2: Service = {
  name: 'EC2',
  createClient: (settings) => new EC2Client(settings),
  notFound: [
    'Gateway.NotAttached',
    'InvalidAddress.NotFound',
    'InvalidAllocationID.NotFound',
    'InvalidAssociationID.NotFound',
    'InvalidAttachment.NotFound',
    'InvalidClientVpnAssociationId.NotFound',
    'InvalidClientVpnAssociationIdNotFound',
    'InvalidClientVpnEndpointAuthorizationRuleNotFound',
    'InvalidClientVpnEndpointId.NotFound',
    'InvalidClientVpnRouteNotFound',
    'InvalidFlowLogId.NotFound',
    'InvalidGatewayID.NotFound',
    'InvalidGroup.NotFound',
    'InvalidInstanceID.NotFound',
    'InvalidInternetGatewayID.NotFound',
    'InvalidLaunchTemplateId.NotFound',
    'InvalidLaunchTemplateName.NotFoundException',
    'InvalidNatGatewayID.NotFound',
    'InvalidNetworkAclEntry.NotFound',
    'InvalidNetworkAclID.NotFound',
    'InvalidNetworkInterfaceID.NotFound',
    'InvalidRoute.NotFound',
    'InvalidRouteTableID.NotFound',
    'InvalidSecurityGroupRuleId.NotFound',
    'InvalidSubnetID.NotFound',
    'InvalidVpcEndpointId.NotFound',
    'InvalidVpcID.NotFound',
    'InvalidVpnGatewayAttachment.NotFound',
    'InvalidVpnGatewayID.NotFound',
    'NatGatewayNotFound',
  ],
  transient: [
    {
      operation: /^RunInstances$|IamInstanceProfile/,
      code: 'InvalidParameterValue',
      message: /Invalid IAM Instance Profile|has no associated IAM Roles/i,
      cause: 'iam',
    },
    { operation: /^CreateFlowLogs$/, code: 'InvalidParameter', message: /Unable to assume/, cause: 'iam' },
    {
      ...busy(/^(Create|Replace)Route$/, 'InvalidParameterValue', "EC2 to show the gateway's attachment", 0.25),
      message: /belong to different networks/,
    },
    // A description can show a state before the instance's other calls accept it.
    busy(/^(StartInstances|ModifyInstance)/, 'IncorrectInstanceState', 'the instance to allow the change', 1),
    busy(/^ModifyVpcEndpoint$/, 'OperationInProgress', 'another change to the endpoint', 10),
    busy(/^DetachInternetGateway$/, 'DependencyViolation', "the VPC's public addresses to be released", 15),
    busy(/^Delete(Vpc|RouteTable|InternetGateway|NetworkAcl)$/, 'DependencyViolation', 'what is in it to go', 5),
    busy(/^ReleaseAddress$/, 'InvalidIPAddress.InUse', 'the address to be let go', 5),
    // What EC2 says of an address that a deleted NAT gateway still holds.
    busy(/^ReleaseAddress$/, 'AuthFailure', 'the address to be let go', 5),
    busy(/ClientVpn/, 'IncorrectState', 'the VPN endpoint to allow the change', 30),
    busy(/ClientVpn/, 'ConcurrentMutationLimitExceeded', 'another change to the VPN endpoint', 30),
    busy(/^CreateClientVpnEndpoint$/, 'OperationNotPermitted', 'another VPN endpoint to be created', 2),
    busy(/^CreateClientVpnEndpoint$/, 'InvalidVpcID.NotFound', 'Client VPN to see the VPC', 1),
    busy(/^CreateClientVpnRoute$/, 'InvalidClientVpnActiveAssociationNotFound', "the subnet's association", 2),
  ],
  rateLimit({ operation, writes }) {
    if (operation === 'RunInstances') return { pool: operation, perSecond: 2, burst: 5 };
    return writes ? { pool: operation, perSecond: 5, burst: 50 } : { pool: operation, perSecond: 20, burst: 100 };
  },
  locks({ operation, input }) {
    if (operation === 'CreateClientVpnEndpoint') return operation;
    return typeof input.ClientVpnEndpointId === 'string' ? input.ClientVpnEndpointId : undefined;
  },
};

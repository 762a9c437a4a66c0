import {
  type AuthorizationRule,
  AuthorizeClientVpnIngressCommand,
  DescribeClientVpnAuthorizationRulesCommand,
  RevokeClientVpnIngressCommand,
} from '@aws-sdk/client-ec2';
import { ec2 } from '../../../aws/services/ec2.ts';
import { SECOND } from '../../../core/clock.ts';
import type {
  ClientVpnAuthorizationRule as Rule,
  ClientVpnAuthorizationRuleAttribute as Attribute,
} from '../../../schema/generated/aws-ec2.ts';
import { defineProvider } from '../../define.ts';
import { sameBlock } from '../cidr.ts';
import { Children } from './child.ts';
import { DEADLINE } from './endpoints.ts';

const TAKES = 20 * SECOND;

function identify({ ClientVpnEndpointId, TargetNetworkCidr, AccessGroupId = '' }: Rule) {
  const id = [ClientVpnEndpointId, TargetNetworkCidr, AccessGroupId].join('|');
  return { id, ref: id, attributes: { Id: id } };
}

const groupOf = ({ AccessAll, GroupId }: AuthorizationRule) => (AccessAll ? undefined : GroupId);

const rules = new Children<Rule, AuthorizationRule, Attribute>({
  noun: 'the authorization rule',
  takes: TAKES,
  states: { coming: 'authorizing', ready: 'active', going: 'revoking' },
  duplicate: [],
  async rows(aws, ClientVpnEndpointId) {
    const all = await aws.all(
      ec2,
      (NextToken) => new DescribeClientVpnAuthorizationRulesCommand({ ClientVpnEndpointId, NextToken }),
      (page) => [page.AuthorizationRules, page.NextToken],
    );
    return all.map((live) => ({ ...live, ClientVpnEndpointId }));
  },
  isIn: (place, live) =>
    sameBlock(live.DestinationCidr, place.TargetNetworkCidr) && groupOf(live) === place.AccessGroupId,
  propertiesOf: (live) => ({
    ClientVpnEndpointId: live.ClientVpnEndpointId ?? '',
    TargetNetworkCidr: live.DestinationCidr ?? '',
    AccessGroupId: groupOf(live),
    AuthorizeAllGroups: live.AccessAll,
    Description: live.Description,
  }),
  identify,
  async add(aws, properties, ClientToken) {
    await aws.send(ec2, new AuthorizeClientVpnIngressCommand({ ...properties, ClientToken }));
    return identify(properties);
  },
  remove(aws, live) {
    const whom = live.AccessAll ? { RevokeAllGroups: true } : { AccessGroupId: live.GroupId };
    const input = { ClientVpnEndpointId: live.ClientVpnEndpointId, TargetNetworkCidr: live.DestinationCidr, ...whom };
    return aws.sendIfExists(ec2, new RevokeClientVpnIngressCommand(input));
  },
});

const KEY = ['ClientVpnEndpointId', 'TargetNetworkCidr', 'AccessGroupId'] as const;

export const authorizationRule = defineProvider<Rule, Attribute>({
  type: 'AWS::EC2::ClientVpnAuthorizationRule',
  identity: { by: 'place', within: ['ClientVpnEndpointId'] },
  ref: 'ready',
  attributes: { Id: { from: 'ready' } },
  readyAfter: TAKES,
  ...DEADLINE,
  defaults: { AuthorizeAllGroups: false },
  deleteFirstWhenSame: KEY,
  createdWith: [...KEY, 'AuthorizeAllGroups', 'Description'],
  facets: [],
  ...rules.calls(),
});

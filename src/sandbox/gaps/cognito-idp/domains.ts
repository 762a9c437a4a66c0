// moto lets pools share a domain, and does not tie one to its pool.
import { randomBytes } from 'node:crypto';
import type * as Cognito from '@aws-sdk/client-cognito-identity-provider';
import type { GapCall, Gaps } from '../gap.ts';
import { invalid } from './refusals.ts';

type Description = Cognito.DomainDescriptionType;
type Address = Cognito.DeleteUserPoolDomainRequest;

export const domainGaps: Gaps = () => {
  const domains = new Map<string, Description>();
  const keyOf = (region: string, { Domain }: Description) => `${region}/${Domain}`;
  const domainsOf = (poolId: string | undefined) =>
    [...domains.values()].filter(({ UserPoolId }) => UserPoolId === poolId);
  const nameIn = (poolId: string | undefined, custom: boolean) =>
    domainsOf(poolId).find(({ CustomDomainConfig }) => Boolean(CustomDomainConfig) === custom)?.Domain;

  function existing(region: string, address: Address) {
    const live = domains.get(keyOf(region, address));
    if (!live || live.UserPoolId !== address.UserPoolId) throw invalid('No such domain or user pool exists.');
    return live;
  }

  return {
    async CreateUserPoolDomain({ input, moto, region }: GapCall<Cognito.CreateUserPoolDomainRequest>) {
      const { CustomDomainConfig, ManagedLoginVersion = 1, UserPoolId } = input;
      await moto('DescribeUserPool', { UserPoolId });
      if (domains.has(keyOf(region, input))) throw invalid('Domain already associated with another user pool.');
      if (nameIn(UserPoolId, Boolean(CustomDomainConfig))) throw invalid('User pool already has a domain configured.');
      const CloudFrontDistribution = `d${randomBytes(6).toString('hex')}.cloudfront.net`;
      domains.set(keyOf(region, input), { ...input, CloudFrontDistribution, ManagedLoginVersion, Status: 'ACTIVE' });
      return { ManagedLoginVersion, CloudFrontDomain: CustomDomainConfig && CloudFrontDistribution };
    },
    DescribeUserPoolDomain: ({ input, region }: GapCall<Cognito.DescribeUserPoolDomainRequest>) => ({
      DomainDescription: domains.get(keyOf(region, input)) ?? {},
    }),
    UpdateUserPoolDomain({ input, region }: GapCall<Cognito.UpdateUserPoolDomainRequest>) {
      const live = Object.assign(existing(region, input), input);
      return { ...live, CloudFrontDomain: live.CustomDomainConfig && live.CloudFrontDistribution };
    },
    DeleteUserPoolDomain({ input, region }: GapCall<Address>) {
      domains.delete(keyOf(region, existing(region, input)));
      return {};
    },

    async DescribeUserPool({
      input,
      forward,
    }: GapCall<Cognito.DescribeUserPoolRequest, Cognito.DescribeUserPoolResponse>) {
      const names = { Domain: nameIn(input.UserPoolId, false), CustomDomain: nameIn(input.UserPoolId, true) };
      return { UserPool: { ...(await forward()).UserPool, ...names } };
    },
    DeleteUserPool({ input, forward }: GapCall<Cognito.DeleteUserPoolRequest>) {
      if (domainsOf(input.UserPoolId).length === 0) return forward();
      throw invalid('User pool cannot be deleted. It has a domain configured that should be deleted first.');
    },
  };
};

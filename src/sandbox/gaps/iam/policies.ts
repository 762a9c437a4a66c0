import type {
  CreatePolicyResponse,
  DeletePolicyRequest,
  GetAccountAuthorizationDetailsResponse,
  GetPolicyRequest,
  GetPolicyResponse,
  ListEntitiesForPolicyResponse,
  ListPolicyVersionsResponse,
} from '@aws-sdk/client-iam';
import type { Fields } from '../../api/shape.ts';
import type { GapCall, Gaps } from '../gap.ts';
import { conflict } from './users.ts';

/** moto counts a repeated attachment twice, and roles' boundaries not at all. */
async function usesOf(moto: GapCall['moto'], PolicyArn: string | undefined) {
  const entities = await moto<ListEntitiesForPolicyResponse>('ListEntitiesForPolicy', { PolicyArn, MaxItems: 1000 });
  const { PolicyRoles = [], PolicyUsers = [], PolicyGroups = [] } = entities;
  const { RoleDetailList = [] } = await moto<GetAccountAuthorizationDetailsResponse>('GetAccountAuthorizationDetails', {
    Filter: ['Role'],
  });
  const bounded = RoleDetailList.filter((role) => role.PermissionsBoundary?.PermissionsBoundaryArn === PolicyArn);
  return {
    AttachmentCount: PolicyRoles.length + PolicyUsers.length + PolicyGroups.length,
    PermissionsBoundaryUsageCount: bounded.length,
  };
}

export const policyGaps: Gaps = () => ({
  async CreatePolicy({ forward }: GapCall<Fields, CreatePolicyResponse>) {
    return { Policy: { ...(await forward()).Policy, PermissionsBoundaryUsageCount: 0 } };
  },
  async GetPolicy({ input, forward, moto }: GapCall<GetPolicyRequest, GetPolicyResponse>) {
    return { Policy: { ...(await forward()).Policy, ...(await usesOf(moto, input.PolicyArn)) } };
  },

  // A policy cannot be deleted while it is in use, or has versions besides the default.
  async DeletePolicy({ input, forward, moto }: GapCall<DeletePolicyRequest>) {
    const { Versions = [] } = await moto<ListPolicyVersionsResponse>('ListPolicyVersions', input);
    if (Versions.length > 1) throw conflict('This policy has more than one version.');
    const { AttachmentCount, PermissionsBoundaryUsageCount } = await usesOf(moto, input.PolicyArn);
    if (AttachmentCount + PermissionsBoundaryUsageCount > 0) throw conflict('Cannot delete a policy that is in use.');
    return forward();
  },
});

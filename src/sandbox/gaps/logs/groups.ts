import { randomUUID } from 'node:crypto';
import type {
  AssociateKmsKeyRequest,
  CreateLogGroupRequest,
  DeleteLogGroupRequest,
  DescribeIndexPoliciesRequest,
  DescribeLogGroupsRequest,
  DescribeLogGroupsResponse,
  DescribeResourcePoliciesRequest,
  LogGroup,
  PutBearerTokenAuthenticationRequest,
  PutDataProtectionPolicyRequest,
  PutLogGroupDeletionProtectionRequest,
  PutResourcePolicyRequest,
  ResourcePolicy,
} from '@aws-sdk/client-cloudwatch-logs';
import { ServiceError, type GapCall, type Gaps } from '../gap.ts';

/** What moto does not keep about a log group. */
interface Group {
  readonly described: LogGroup;
  dataProtection?: string;
  index?: string;
  resourcePolicy?: ResourcePolicy;
}

type Caller = Pick<GapCall, 'region' | 'account'>;
type DocumentCall = GapCall<PutDataProtectionPolicyRequest>;

const invalid = (message: string) => new ServiceError({ code: 'InvalidParameterException', message });
const absent = (what: string) =>
  new ServiceError({ code: 'ResourceNotFoundException', message: `The specified ${what} does not exist.` });

class Groups {
  readonly #groups = new Map<string, Group>();

  /** `identifier` is a name or an ARN. */
  async #key({ region, account }: Caller, identifier = '') {
    return `${await account()}/${region}/${identifier.replace(/^arn:.*?:log-group:/, '')}`;
  }

  async add(caller: Caller, name: string | undefined, described: LogGroup) {
    this.#groups.set(await this.#key(caller, name), { described });
  }

  async remove(caller: Caller, name: string | undefined) {
    this.#groups.delete(await this.#key(caller, name));
  }

  /** Undefined as well for a group that moto made by itself, as it does for a function. */
  async find(caller: Caller, identifier: string | undefined) {
    return this.#groups.get(await this.#key(caller, identifier));
  }

  async get(caller: Caller, identifier: string | undefined): Promise<Group> {
    const group = await this.find(caller, identifier);
    if (!group) throw absent('log group');
    return group;
  }

  async change(caller: Caller, identifier: string | undefined, described: LogGroup) {
    Object.assign((await this.get(caller, identifier)).described, described);
    return {};
  }
}

function settingFixes(groups: Groups) {
  return {
    async CreateLogGroup(call: GapCall<CreateLogGroupRequest>) {
      const { logGroupName, logGroupClass = 'STANDARD', deletionProtectionEnabled = false } = call.input;
      const output = await call.forward();
      await groups.add(call, logGroupName, { logGroupClass, deletionProtectionEnabled });
      return output;
    },
    async DeleteLogGroup(call: GapCall<DeleteLogGroupRequest>) {
      if ((await groups.find(call, call.input.logGroupName))?.described.deletionProtectionEnabled) {
        throw invalid('Cannot delete a log group with deletion protection enabled.');
      }
      const output = await call.forward();
      await groups.remove(call, call.input.logGroupName);
      return output;
    },
    async DescribeLogGroups(call: GapCall<DescribeLogGroupsRequest, DescribeLogGroupsResponse>) {
      const { logGroups = [], ...output } = await call.forward();
      const complete = async (group: LogGroup) => ({
        ...group,
        ...(await groups.find(call, group.logGroupName))?.described,
      });
      return { ...output, logGroups: await Promise.all(logGroups.map(complete)) };
    },
    AssociateKmsKey: ({ input, ...caller }: GapCall<AssociateKmsKeyRequest>) =>
      groups.change(caller, input.logGroupName, { kmsKeyId: input.kmsKeyId }),
    DisassociateKmsKey: ({ input, ...caller }: GapCall<AssociateKmsKeyRequest>) =>
      groups.change(caller, input.logGroupName, { kmsKeyId: undefined }),
    PutLogGroupDeletionProtection: ({
      input: { logGroupIdentifier, ...setting },
      ...caller
    }: GapCall<PutLogGroupDeletionProtectionRequest>) => groups.change(caller, logGroupIdentifier, setting),
    PutBearerTokenAuthentication: ({
      input: { logGroupIdentifier, ...setting },
      ...caller
    }: GapCall<PutBearerTokenAuthenticationRequest>) => groups.change(caller, logGroupIdentifier, setting),
  };
}

function documentFixes(groups: Groups) {
  const groupOf = (call: DocumentCall) => groups.get(call, call.input.logGroupIdentifier);
  return {
    async PutDataProtectionPolicy(call: DocumentCall) {
      const group = await groupOf(call);
      group.dataProtection = call.input.policyDocument;
      group.described.dataProtectionStatus = 'ACTIVATED';
      return call.input;
    },
    async GetDataProtectionPolicy(call: DocumentCall) {
      return { ...call.input, policyDocument: (await groupOf(call)).dataProtection };
    },
    async DeleteDataProtectionPolicy(call: DocumentCall) {
      const group = await groupOf(call);
      if (!group.dataProtection) throw absent('data protection policy');
      group.dataProtection = undefined;
      group.described.dataProtectionStatus = 'DELETED';
      return {};
    },
    async PutIndexPolicy(call: DocumentCall) {
      const group = await groupOf(call);
      if (group.described.logGroupClass !== 'STANDARD')
        throw invalid('Only the Standard log class supports field indexes.');
      group.index = call.input.policyDocument;
      return { indexPolicy: { ...call.input, source: 'LOG_GROUP' } };
    },
    async DescribeIndexPolicies(call: GapCall<DescribeIndexPoliciesRequest>) {
      const [logGroupIdentifier] = call.input.logGroupIdentifiers ?? [];
      const { index: policyDocument } = await groups.get(call, logGroupIdentifier);
      return { indexPolicies: policyDocument ? [{ logGroupIdentifier, policyDocument, source: 'LOG_GROUP' }] : [] };
    },
    async DeleteIndexPolicy(call: DocumentCall) {
      const group = await groupOf(call);
      if (!group.index) throw absent('index policy');
      group.index = undefined;
      return {};
    },
  };
}

/** moto has only the account's resource policies, not those of one log group. */
function resourcePolicyFixes(groups: Groups) {
  async function atExpectedRevision(call: GapCall<PutResourcePolicyRequest>) {
    const group = await groups.get(call, call.input.resourceArn);
    if (call.input.expectedRevisionId === group.resourcePolicy?.revisionId) return group;
    throw invalid("expectedRevisionId is not the policy's current revision.");
  }
  return {
    async PutResourcePolicy(call: GapCall<PutResourcePolicyRequest>) {
      const { resourceArn, policyDocument } = call.input;
      if (!resourceArn) return call.forward();
      const group = await atExpectedRevision(call);
      group.resourcePolicy = { resourceArn, policyDocument, policyScope: 'RESOURCE', revisionId: randomUUID() };
      return { resourcePolicy: group.resourcePolicy, revisionId: group.resourcePolicy.revisionId };
    },
    async DescribeResourcePolicies(call: GapCall<DescribeResourcePoliciesRequest>) {
      if (!call.input.resourceArn) return call.forward();
      const { resourcePolicy } = await groups.get(call, call.input.resourceArn);
      return { resourcePolicies: resourcePolicy ? [resourcePolicy] : [] };
    },
    async DeleteResourcePolicy(call: GapCall<PutResourcePolicyRequest>) {
      if (!call.input.resourceArn) return call.forward();
      (await atExpectedRevision(call)).resourcePolicy = undefined;
      return {};
    },
  };
}

/** A log group's settings are kept and shown; events are not masked or indexed. */
export const groupGaps: Gaps = () => {
  const groups = new Groups();
  return { ...settingFixes(groups), ...documentFixes(groups), ...resourcePolicyFixes(groups) };
};

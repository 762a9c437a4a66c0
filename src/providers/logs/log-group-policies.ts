// The three documents that a log group can carry, each with calls of its own.
import {
  DeleteDataProtectionPolicyCommand,
  DeleteIndexPolicyCommand,
  DeleteResourcePolicyCommand,
  DescribeIndexPoliciesCommand,
  DescribeResourcePoliciesCommand,
  GetDataProtectionPolicyCommand,
  type LogGroup as LiveGroup,
  PutDataProtectionPolicyCommand,
  PutIndexPolicyCommand,
  PutResourcePolicyCommand,
} from '@aws-sdk/client-cloudwatch-logs';
import { logs } from '../../aws/services/logs.ts';
import { CrowflyError } from '../../core/errors.ts';
import type { LogGroup } from '../../schema/generated/aws-logs.ts';
import { facetsOf } from '../parts/facets.ts';
import { parsed, text } from '../parts/shapes.ts';
import type { Existing } from '../provider.ts';
import { groupArn } from './address.ts';

const facets = facetsOf<LogGroup>();

export const dataProtection = facets.putOrRemove('DataProtectionPolicy', {
  put: (document, { aws, id }) =>
    aws.send(logs, new PutDataProtectionPolicyCommand({ logGroupIdentifier: id, policyDocument: text(document) })),
  remove: ({ aws, id }) => aws.sendIfExists(logs, new DeleteDataProtectionPolicyCommand({ logGroupIdentifier: id })),
});

export const fieldIndexes = facets.together(['FieldIndexPolicies'], async ({ aws, id, previous, properties }) => {
  const [policy, ...more] = properties.FieldIndexPolicies ?? [];
  if (more.length > 0) {
    throw new CrowflyError({
      code: 'invalid-property',
      summary: `FieldIndexPolicies has ${more.length + 1} policies, and a log group can have one`,
      next: 'list all the fields in one policy.',
    });
  }
  if (policy !== undefined) {
    await aws.send(logs, new PutIndexPolicyCommand({ logGroupIdentifier: id, policyDocument: text(policy) }));
  } else if (previous.FieldIndexPolicies?.length) {
    await aws.sendIfExists(logs, new DeleteIndexPolicyCommand({ logGroupIdentifier: id }));
  }
});

async function liveResourcePolicy(group: Existing<LogGroup>) {
  const command = new DescribeResourcePoliciesCommand({ resourceArn: groupArn(group), policyScope: 'RESOURCE' });
  return (await group.aws.sendIfExists(logs, command))?.resourcePolicies?.[0];
}

/** Every change must name the revision that it replaces. */
export const resourcePolicy = facets.putOrRemove('ResourcePolicyDocument', {
  async put(document, change) {
    const expectedRevisionId = (await liveResourcePolicy(change))?.revisionId;
    const input = { resourceArn: groupArn(change), policyDocument: text(document), expectedRevisionId };
    await change.aws.send(logs, new PutResourcePolicyCommand(input));
  },
  async remove(change) {
    const live = await liveResourcePolicy(change);
    if (!live) return;
    const input = { resourceArn: groupArn(change), expectedRevisionId: live.revisionId };
    await change.aws.sendIfExists(logs, new DeleteResourcePolicyCommand(input));
  },
});

async function liveDataProtection({ aws, id }: Existing<LogGroup>) {
  return parsed((await aws.send(logs, new GetDataProtectionPolicyCommand({ logGroupIdentifier: id }))).policyDocument);
}

async function liveFieldIndexes({ aws, id }: Existing<LogGroup>) {
  const { indexPolicies = [] } = await aws.send(logs, new DescribeIndexPoliciesCommand({ logGroupIdentifiers: [id] }));
  // A group without a policy of its own reports the account's.
  return indexPolicies
    .filter(({ source }) => source !== 'ACCOUNT')
    .flatMap((policy) => parsed(policy.policyDocument) ?? []);
}

/**
 * Nothing in a group's description tells of an index or resource policy, and AWS services attach the latter by
 * themselves. So these two are read only for a group that declares them.
 */
export async function readPolicies(group: Existing<LogGroup>, live: LiveGroup): Promise<Partial<LogGroup>> {
  const { FieldIndexPolicies, ResourcePolicyDocument } = group.properties;
  return {
    DataProtectionPolicy: live.dataProtectionStatus === 'ACTIVATED' ? await liveDataProtection(group) : undefined,
    FieldIndexPolicies: FieldIndexPolicies && (await liveFieldIndexes(group)),
    ResourcePolicyDocument: ResourcePolicyDocument && parsed((await liveResourcePolicy(group))?.policyDocument),
  };
}

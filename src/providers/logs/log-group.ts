import {
  AssociateKmsKeyCommand,
  CreateLogGroupCommand,
  DeleteLogGroupCommand,
  DeleteRetentionPolicyCommand,
  DescribeLogGroupsCommand,
  DisassociateKmsKeyCommand,
  ListTagsForResourceCommand,
  PutBearerTokenAuthenticationCommand,
  PutLogGroupDeletionProtectionCommand,
  PutRetentionPolicyCommand,
  TagResourceCommand,
  UntagResourceCommand,
} from '@aws-sdk/client-cloudwatch-logs';
import type { Aws } from '../../aws/aws.ts';
import { logs } from '../../aws/services/logs.ts';
import type { Environment } from '../../core/environment.ts';
import type { LogGroup, LogGroupAttribute } from '../../schema/generated/aws-logs.ts';
import { defineProvider } from '../define.ts';
import { facetsOf } from '../parts/facets.ts';
import { explaining } from '../parts/refusals.ts';
import { loosely, unlessEmpty } from '../parts/shapes.ts';
import { tagMap, tagsFacet, usersTags } from '../parts/tags.ts';
import type { Physical } from '../provider.ts';
import { groupArn } from './address.ts';
import { groupNames } from './listings.ts';
import { dataProtection, fieldIndexes, readPolicies, resourcePolicy } from './log-group-policies.ts';

function identify(environment: Environment, id: string): Physical<LogGroupAttribute> {
  return { id, ref: id, attributes: { Arn: `${groupArn({ environment, id })}:*` } };
}

async function describe(aws: Aws, name: string) {
  // The answer is sorted by name, so the group itself comes before all that its name is a prefix of.
  const { logGroups } = await aws.send(logs, new DescribeLogGroupsCommand({ logGroupNamePrefix: name }));
  return logGroups?.find(({ logGroupName }) => logGroupName === name);
}

const facets = facetsOf<LogGroup>();

const key = facets.putOrRemove('KmsKeyId', {
  put: (kmsKeyId, { aws, id }) => aws.send(logs, new AssociateKmsKeyCommand({ logGroupName: id, kmsKeyId })),
  remove: ({ aws, id }) => aws.sendIfExists(logs, new DisassociateKmsKeyCommand({ logGroupName: id })),
});

const retention = facets.putOrRemove('RetentionInDays', {
  put: (retentionInDays, { aws, id }) =>
    aws.send(logs, new PutRetentionPolicyCommand({ logGroupName: id, retentionInDays })),
  remove: ({ aws, id }) => aws.sendIfExists(logs, new DeleteRetentionPolicyCommand({ logGroupName: id })),
});

const deletionProtection = facets.merged({ DeletionProtectionEnabled: false }, async (patch, { aws, id }) => {
  const input = { logGroupIdentifier: id, deletionProtectionEnabled: patch.DeletionProtectionEnabled };
  await aws.send(logs, new PutLogGroupDeletionProtectionCommand(input));
});

const bearerTokens = facets.merged({ BearerTokenAuthenticationEnabled: false }, async (patch, { aws, id }) => {
  const input = { logGroupIdentifier: id, bearerTokenAuthenticationEnabled: patch.BearerTokenAuthenticationEnabled };
  await aws.send(logs, new PutBearerTokenAuthenticationCommand(input));
});

const tags = tagsFacet<LogGroup>({
  add: (added, change) =>
    change.aws.send(logs, new TagResourceCommand({ resourceArn: groupArn(change), tags: tagMap(added) })),
  remove: (tagKeys, change) =>
    change.aws.send(logs, new UntagResourceCommand({ resourceArn: groupArn(change), tagKeys })),
});

export const logGroup = defineProvider<LogGroup, LogGroupAttribute>({
  type: 'AWS::Logs::LogGroup',
  identity: { by: 'name', property: 'LogGroupName', generated: { maxLength: 512 } },
  // Events are masked and indexed as they arrive, so nothing may write to a group before its policies are in place.
  ref: 'ready',
  attributes: { Arn: { from: 'ready' } },
  immutable: ['LogGroupClass'],
  defaults: { LogGroupClass: 'STANDARD' },
  createdWith: ['LogGroupName', 'LogGroupClass', 'KmsKeyId', 'DeletionProtectionEnabled', 'Tags'],
  facets: [key, dataProtection, fieldIndexes, retention, resourcePolicy, bearerTokens, deletionProtection, tags],

  async create({ aws, environment, name, properties }) {
    await aws.send(
      logs,
      new CreateLogGroupCommand({
        logGroupName: name,
        logGroupClass: loosely(properties.LogGroupClass),
        kmsKeyId: properties.KmsKeyId,
        deletionProtectionEnabled: properties.DeletionProtectionEnabled,
        tags: unlessEmpty(tagMap(properties.Tags)),
      }),
    );
    return identify(environment, name);
  },

  async read(group) {
    const { aws, environment, id } = group;
    const live = await describe(aws, id);
    if (!live) return undefined;
    const tagged = await aws.send(logs, new ListTagsForResourceCommand({ resourceArn: groupArn(group) }));
    const properties = {
      LogGroupName: id,
      LogGroupClass: live.logGroupClass ?? 'STANDARD',
      KmsKeyId: live.kmsKeyId,
      RetentionInDays: live.retentionInDays,
      DeletionProtectionEnabled: live.deletionProtectionEnabled ?? false,
      BearerTokenAuthenticationEnabled: live.bearerTokenAuthenticationEnabled ?? false,
      Tags: usersTags(tagged.tags),
      ...(await readPolicies(group, live)),
    };
    return { ...identify(environment, id), properties };
  },

  find: async ({ aws, environment, name }) => (await describe(aws, name)) && identify(environment, name),

  list: ({ aws }) => groupNames(aws),

  async delete({ aws, id }) {
    await explaining(
      aws.sendIfExists(logs, new DeleteLogGroupCommand({ logGroupName: id })),
      { message: /deletion protection/i },
      {
        code: 'deletion-protected',
        summary: `log group "${id}" is protected from deletion`,
        next: 'pass --remove-protection, or turn its deletion protection off first.',
      },
    );
  },
});

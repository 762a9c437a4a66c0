import {
  CreateAccessKeyCommand,
  DeleteAccessKeyCommand,
  GetAccessKeyLastUsedCommand,
  ListAccessKeysCommand,
  UpdateAccessKeyCommand,
} from '@aws-sdk/client-iam';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { iam } from '../../aws/services/iam.ts';
import { SECOND } from '../../core/clock.ts';
import { allFinished } from '../../core/collections.ts';
import { CrowflyError } from '../../core/errors.ts';
import type { AccessKey, AccessKeyAttribute } from '../../schema/generated/aws-iam.ts';
import { defineProvider } from '../define.ts';
import { facetsOf } from '../parts/facets.ts';
import { explaining } from '../parts/refusals.ts';
import { loosely, textIfGiven } from '../parts/shapes.ts';
import type { Physical, ResourceContext } from '../provider.ts';
import { PROPAGATION, userNames } from './common.ts';

function identify({ site }: ResourceContext, id: string, secret?: string): Physical<AccessKeyAttribute> {
  return { id, ref: id, attributes: { Id: id, ...(secret !== undefined && { SecretAccessKey: site.seal(secret) }) } };
}

function keysOfUser(aws: Aws, UserName: string) {
  return aws.all(
    iam,
    (Marker) => new ListAccessKeysCommand({ UserName, Marker }),
    (page) => [
      page.AccessKeyMetadata?.map((key) => ({ ...key, id: present(key.AccessKeyId, 'a key id') })),
      page.Marker,
    ],
  );
}

const removeKey = (aws: Aws, UserName: string, AccessKeyId: string) =>
  aws.sendIfExists(iam, new DeleteAccessKeyCommand({ UserName, AccessKeyId }));

export async function removeAccessKeys(aws: Aws, UserName: string) {
  for (const { id } of await keysOfUser(aws, UserName)) await removeKey(aws, UserName, id);
}

const status = facetsOf<AccessKey>().merged({ Status: 'Active' }, async ({ Status }, { aws, id, properties }) => {
  await aws.send(iam, new UpdateAccessKeyCommand(loosely({ UserName: properties.UserName, AccessKeyId: id, Status })));
  return { ready: true };
});

export const accessKey = defineProvider<AccessKey, AccessKeyAttribute>({
  type: 'AWS::IAM::AccessKey',
  identity: { by: 'assignment' },
  ref: 'ready',
  attributes: { Id: { from: 'ready' }, SecretAccessKey: { from: 'ready' } },
  readyAfter: PROPAGATION,
  // IAM never sees `Serial`, whose only use is that changing it replaces the key.
  createdWith: ['UserName', 'Serial'],
  facets: [status],

  async create(creation) {
    const { UserName } = creation.properties;
    const { AccessKey: key } = await explaining(
      creation.aws.send(iam, new CreateAccessKeyCommand({ UserName })),
      { code: 'LimitExceededException' },
      {
        code: 'too-many-access-keys',
        summary: `user ${UserName} already has the two access keys that IAM allows`,
        next: 'delete one that is not in use. Replacing a key needs room for the new one beside the old.',
      },
    );
    const secret = present(key?.SecretAccessKey, "the key's secret");
    return { ...identify(creation, present(key?.AccessKeyId, "the key's id"), secret), ready: true };
  },

  // Only a key that was found, after the answer to its create was lost, has anything to settle.
  async settle({ id, attributes }) {
    if (attributes.SecretAccessKey !== undefined) return;
    throw new CrowflyError({
      code: 'secret-lost',
      summary: `the secret of access key ${id} was lost`,
      detail: 'IAM shows it only in the answer to the create, which did not arrive or was not recorded.',
      next: "deploy again. If this error repeats, raise the key's serial, which replaces it.",
    });
  },

  async read(resource) {
    const { aws, id, attributes, properties } = resource;
    const live = (await keysOfUser(aws, properties.UserName)).find((key) => key.id === id);
    if (!live) return undefined;
    return {
      ...identify(resource, id, textIfGiven(attributes.SecretAccessKey)),
      properties: { UserName: properties.UserName, Status: live.Status },
    };
  },

  // A key takes no tag or token. One whose secret was lost is new, on nobody's record, and has never been used.
  async find(creation) {
    const { aws, properties, since, heldByAnother } = creation;
    const earliest = Math.floor(since / SECOND) * SECOND;
    for (const { id, CreateDate } of await keysOfUser(aws, properties.UserName)) {
      if ((CreateDate?.getTime() ?? 0) < earliest || heldByAnother(id)) continue;
      const { AccessKeyLastUsed } = await aws.send(iam, new GetAccessKeyLastUsedCommand({ AccessKeyId: id }));
      if (!AccessKeyLastUsed?.LastUsedDate) return identify(creation, id);
    }
    return undefined;
  },

  async list({ aws }) {
    const byUser = await allFinished((await userNames(aws)).map((name) => keysOfUser(aws, name)));
    return byUser.flat().map(({ id }) => id);
  },

  async delete({ aws, id, properties }) {
    await removeKey(aws, properties.UserName, id);
  },
});

import {
  CreateRepositoryCommand,
  DeleteRepositoryCommand,
  GetRepositoryCommand,
  GetRepositoryTriggersCommand,
  GetRepositoryTriggersOutput$,
  ListRepositoriesCommand,
  ListTagsForResourceCommand,
  PutRepositoryTriggersCommand,
  PutRepositoryTriggersInput$,
  type RepositoryMetadata,
  TagResourceCommand,
  UntagResourceCommand,
  UpdateRepositoryDescriptionCommand,
  UpdateRepositoryEncryptionKeyCommand,
  UpdateRepositoryNameCommand,
} from '@aws-sdk/client-codecommit';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { codeCommit } from '../../aws/services/codecommit.ts';
import { arnOf } from '../../core/environment.ts';
import { CrowflyError } from '../../core/errors.ts';
import type { Repository, RepositoryAttribute } from '../../schema/generated/aws-codecommit.ts';
import { defineProvider } from '../define.ts';
import { fromApi, toApi } from '../parts/casing.ts';
import { facetsOf } from '../parts/facets.ts';
import { unlessEmpty } from '../parts/shapes.ts';
import { tagMap, tagsFacet, usersTags } from '../parts/tags.ts';
import type { Existing, Physical } from '../provider.ts';
import { initialCode } from './initial-code.ts';

const FOLLOWS_NAME = { from: 'accepted', changesWith: ['RepositoryName'] } as const;

function identify(metadata: RepositoryMetadata | undefined): Physical<RepositoryAttribute> {
  const { repositoryId, repositoryName: Name, Arn, cloneUrlHttp, cloneUrlSsh } = present(metadata, 'the repository');
  const id = present(repositoryId, "the repository's id");
  const attributes = { Arn, CloneUrlHttp: cloneUrlHttp, CloneUrlSsh: cloneUrlSsh, Name, RepositoryId: id };
  return { id, ref: id, attributes };
}

function allRepositories(aws: Aws) {
  return aws.all(
    codeCommit,
    (nextToken) => new ListRepositoriesCommand({ nextToken }),
    (page) => [page.repositories, page.nextToken],
  );
}

async function named(aws: Aws, repositoryName: string | undefined) {
  return (await aws.sendIfExists(codeCommit, new GetRepositoryCommand({ repositoryName })))?.repositoryMetadata;
}

/** Calls go by name, but a repository can be renamed and its name given to another. */
async function locate({ aws, id, properties }: Existing<Repository>) {
  const likely = await named(aws, properties.RepositoryName);
  if (likely?.repositoryId === id) return likely;
  const listed = (await allRepositories(aws)).find(({ repositoryId }) => repositoryId === id);
  return listed && named(aws, listed.repositoryName);
}

const arnFor = ({ environment, properties }: Existing<Repository>) =>
  arnOf(environment, 'codecommit', properties.RepositoryName);

const facets = facetsOf<Repository>();

const rename = facets.together(['RepositoryName'], async (change) => {
  const { aws, id, properties } = change;
  const [oldName, newName] = [(await locate(change))?.repositoryName, properties.RepositoryName];
  if (oldName === undefined) {
    const next = 'give the construct a new id, so that a new repository is made.';
    throw new CrowflyError({ code: 'resource-gone', summary: `repository ${id} no longer exists`, next });
  }
  if (oldName !== newName) await aws.send(codeCommit, new UpdateRepositoryNameCommand({ oldName, newName }));
  const renamed = await aws.send(codeCommit, new GetRepositoryCommand({ repositoryName: newName }));
  return { attributes: identify(renamed.repositoryMetadata).attributes };
});

const description = facets.merged({ RepositoryDescription: '' }, async (patch, { aws, properties }) => {
  const request = { repositoryName: properties.RepositoryName, repositoryDescription: patch.RepositoryDescription };
  await aws.send(codeCommit, new UpdateRepositoryDescriptionCommand(request));
});

const key = facets.merged({ KmsKeyId: 'alias/aws/codecommit' }, async (patch, { aws, properties }) => {
  const request = { repositoryName: properties.RepositoryName, kmsKeyId: patch.KmsKeyId };
  await aws.send(codeCommit, new UpdateRepositoryEncryptionKeyCommand(request));
});

const triggers = facets.merged({ Triggers: [] }, async ({ Triggers = [] }, { aws, properties: { RepositoryName } }) => {
  // The API needs the list of branches even when it is empty, which means all of them.
  const request = { RepositoryName, Triggers: Triggers.map((trigger) => ({ Branches: [], ...trigger })) };
  await aws.send(codeCommit, new PutRepositoryTriggersCommand(toApi(PutRepositoryTriggersInput$, request)));
});

const tags = tagsFacet<Repository>({
  add: (added, change) =>
    change.aws.send(codeCommit, new TagResourceCommand({ resourceArn: arnFor(change), tags: tagMap(added) })),
  remove: (tagKeys, change) =>
    change.aws.send(codeCommit, new UntagResourceCommand({ resourceArn: arnFor(change), tagKeys })),
});

export const repository = defineProvider<Repository, RepositoryAttribute>({
  type: 'AWS::CodeCommit::Repository',
  identity: { by: 'name', property: 'RepositoryName' },
  ref: 'accepted',
  attributes: {
    Arn: FOLLOWS_NAME,
    CloneUrlHttp: FOLLOWS_NAME,
    CloneUrlSsh: FOLLOWS_NAME,
    // A pipeline runs as soon as it is made, and must find the initial code.
    Name: { ...FOLLOWS_NAME, from: 'ready' },
    RepositoryId: { from: 'accepted' },
  },
  reading: { unread: ['Code'] },
  createdWith: ['RepositoryName', 'RepositoryDescription', 'KmsKeyId', 'Tags'],
  facets: [rename, description, key, tags, initialCode, triggers],

  async create({ aws, name, properties }) {
    const command = new CreateRepositoryCommand({
      repositoryName: name,
      repositoryDescription: properties.RepositoryDescription,
      kmsKeyId: properties.KmsKeyId,
      tags: unlessEmpty(tagMap(properties.Tags)),
    });
    return identify((await aws.send(codeCommit, command)).repositoryMetadata);
  },

  async read(resource) {
    const { aws } = resource;
    const live = await locate(resource);
    if (!live) return undefined;
    const { repositoryName, Arn: resourceArn } = live;
    const liveTriggers = await aws.send(codeCommit, new GetRepositoryTriggersCommand({ repositoryName }));
    const liveTags = await aws.send(codeCommit, new ListTagsForResourceCommand({ resourceArn }));
    const properties = {
      RepositoryName: repositoryName,
      RepositoryDescription: live.repositoryDescription,
      KmsKeyId: live.kmsKeyId,
      Triggers: fromApi<Repository>(GetRepositoryTriggersOutput$, liveTriggers).Triggers,
      Tags: usersTags(liveTags.tags),
    };
    return { ...identify(live), properties };
  },

  async find({ aws, name }) {
    const live = await named(aws, name);
    return live && identify(live);
  },

  list: async ({ aws }) => (await allRepositories(aws)).flatMap(({ repositoryId }) => repositoryId ?? []),

  async delete(resource) {
    const live = await locate(resource);
    if (live) await resource.aws.send(codeCommit, new DeleteRepositoryCommand({ repositoryName: live.repositoryName }));
  },
});

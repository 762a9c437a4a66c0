import { randomUUID } from 'node:crypto';
import type {
  CreateRepositoryInput,
  PutRepositoryTriggersInput,
  RepositoryTrigger,
  TagResourceInput,
  UntagResourceInput,
  UpdateRepositoryDescriptionInput,
  UpdateRepositoryEncryptionKeyInput,
  UpdateRepositoryNameInput,
} from '@aws-sdk/client-codecommit';
import { arnOf, environmentOf } from '../../../core/environment.ts';
import { type GapCall, type Gaps, ServiceError } from '../gap.ts';
import { type Caller, regionalRecords } from '../memory.ts';
import { commitGaps, type History, type OnRepository } from './commits.ts';

interface Repository extends History {
  tags: Record<string, string>;
  triggers: RepositoryTrigger[];
}

type Named = (call: Caller, name: string | undefined) => Promise<Repository>;

async function addresses({ account, region }: Caller, repositoryName = '') {
  const environment = environmentOf(await account(), region);
  const place = `git-codecommit.${region}.${environment.urlSuffix}/v1/repos/${repositoryName}`;
  const Arn = arnOf(environment, 'codecommit', repositoryName);
  return {
    repositoryName,
    accountId: environment.account,
    Arn,
    cloneUrlHttp: `https://${place}`,
    cloneUrlSsh: `ssh://${place}`,
  };
}

function checkFree(repositories: Map<string | undefined, Repository>, name: string | undefined) {
  if (!repositories.has(name)) return;
  throw new ServiceError({ code: 'RepositoryNameExistsException', message: `Repository named ${name} already exists` });
}

function settingGaps(named: Named): ReturnType<Gaps> {
  const subject = (call: OnRepository) => named(call, call.input.repositoryName);
  const tagged = (call: Caller & { input: { resourceArn?: string } }) =>
    named(call, call.input.resourceArn?.split(':').at(-1));
  return {
    ...commitGaps(subject),
    GetRepository: async (call: OnRepository) => ({ repositoryMetadata: (await subject(call)).metadata }),
    async UpdateRepositoryDescription(call: GapCall<UpdateRepositoryDescriptionInput>) {
      (await subject(call)).metadata.repositoryDescription = call.input.repositoryDescription || undefined;
      return {};
    },
    async UpdateRepositoryEncryptionKey(call: GapCall<UpdateRepositoryEncryptionKeyInput>) {
      const { metadata } = await subject(call);
      const originalKmsKeyId = metadata.kmsKeyId;
      metadata.kmsKeyId = call.input.kmsKeyId;
      return { repositoryId: metadata.repositoryId, kmsKeyId: metadata.kmsKeyId, originalKmsKeyId };
    },
    async PutRepositoryTriggers(call: GapCall<PutRepositoryTriggersInput>) {
      const { triggers = [] } = call.input;
      if (triggers.some(({ branches }) => !branches)) {
        throw new ServiceError({ code: 'RepositoryTriggerBranchNameListRequiredException' });
      }
      (await subject(call)).triggers = triggers;
      return { configurationId: randomUUID() };
    },
    GetRepositoryTriggers: async (call: OnRepository) => ({ triggers: (await subject(call)).triggers }),
    async TagResource(call: GapCall<TagResourceInput>) {
      Object.assign((await tagged(call)).tags, call.input.tags);
      return {};
    },
    async UntagResource(call: GapCall<UntagResourceInput>) {
      const { tags } = await tagged(call);
      for (const key of call.input.tagKeys ?? []) delete tags[key];
      return {};
    },
    ListTagsForResource: async (call: GapCall<{ resourceArn?: string }>) => ({ tags: (await tagged(call)).tags }),
  };
}

/** moto can only make, show and delete a repository, so the sandbox keeps them itself. */
export const codeCommitGaps: Gaps = () => {
  const repositoriesOf = regionalRecords<Repository>();
  const named: Named = async (call, name) => {
    const repository = (await repositoriesOf(call)).get(name);
    if (repository) return repository;
    throw new ServiceError({ code: 'RepositoryDoesNotExistException', message: `${name} does not exist` });
  };

  return {
    ...settingGaps(named),
    async CreateRepository(call: GapCall<CreateRepositoryInput>) {
      const { repositoryName, tags = {}, ...settings } = call.input;
      const [repositories, place] = [await repositoriesOf(call), await addresses(call, repositoryName)];
      checkFree(repositories, repositoryName);
      const made = { repositoryId: randomUUID(), creationDate: new Date(), kmsKeyId: 'alias/aws/codecommit' };
      const metadata = { ...made, ...settings, ...place };
      repositories.set(repositoryName, { metadata, tags, triggers: [], branches: new Map(), commits: new Map() });
      return { repositoryMetadata: metadata };
    },
    async UpdateRepositoryName(call: GapCall<UpdateRepositoryNameInput>) {
      const { oldName, newName } = call.input;
      const [repositories, place] = [await repositoriesOf(call), await addresses(call, newName)];
      const repository = await named(call, oldName);
      checkFree(repositories, newName);
      Object.assign(repository.metadata, place);
      repositories.set(newName, repository).delete(oldName);
      return {};
    },
    async ListRepositories(call: GapCall) {
      const all = [...(await repositoriesOf(call))];
      return {
        repositories: all.map(([repositoryName, { metadata }]) => ({
          repositoryName,
          repositoryId: metadata.repositoryId,
        })),
      };
    },
    async DeleteRepository(call: OnRepository) {
      const repositories = await repositoriesOf(call);
      const repositoryId = repositories.get(call.input.repositoryName)?.metadata.repositoryId;
      repositories.delete(call.input.repositoryName);
      return { repositoryId };
    },
  };
};

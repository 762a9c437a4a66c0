import {
  CreateRepositoryCommand,
  CreateRepositoryRequest$,
  DeleteLifecyclePolicyCommand,
  DeleteRepositoryCommand,
  DeleteRepositoryPolicyCommand,
  DescribeRepositoriesCommand,
  GetLifecyclePolicyCommand,
  GetRepositoryPolicyCommand,
  ListTagsForResourceCommand,
  type Repository as LiveRepository,
  PutImageScanningConfigurationCommand,
  PutImageTagMutabilityCommand,
  PutImageTagMutabilityRequest$,
  PutLifecyclePolicyCommand,
  Repository$,
  SetRepositoryPolicyCommand,
  TagResourceCommand,
  UntagResourceCommand,
} from '@aws-sdk/client-ecr';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { ecr } from '../../aws/services/ecr.ts';
import { arnOf } from '../../core/environment.ts';
import type { Repository, RepositoryAttribute } from '../../schema/generated/aws-ecr.ts';
import { defineProvider } from '../define.ts';
import { fromApi, toApi } from '../parts/casing.ts';
import { facetsOf } from '../parts/facets.ts';
import { emptyUnlessGiven } from '../parts/readings.ts';
import { explaining } from '../parts/refusals.ts';
import { parsed, pick, text, unlessEmpty } from '../parts/shapes.ts';
import { tagList, tagsFacet, usersTags } from '../parts/tags.ts';
import type { Existing, Physical } from '../provider.ts';

const SETTINGS = ['EncryptionConfiguration', 'ImageScanningConfiguration', 'ImageTagMutability'] as const;

function identify({ repositoryName, repositoryArn, repositoryUri }: LiveRepository): Physical<RepositoryAttribute> {
  const name = present(repositoryName, "the repository's name");
  return { id: name, ref: name, attributes: { Arn: repositoryArn, RepositoryUri: repositoryUri } };
}

const describe = async (aws: Aws, name: string) =>
  (await aws.sendIfExists(ecr, new DescribeRepositoriesCommand({ repositoryNames: [name] })))?.repositories?.[0];

const repositoryArn = ({ environment, id }: Existing<Repository>) => arnOf(environment, 'ecr', `repository/${id}`);

const exclusionsRequest = ({ ImageTagMutabilityExclusionFilters: filters }: Repository) => ({
  imageTagMutabilityExclusionFilters: unlessEmpty(filters)?.map((filter) => ({
    filterType: filter.ImageTagMutabilityExclusionFilterType,
    filter: filter.ImageTagMutabilityExclusionFilterValue,
  })),
});

const readExclusions = ({ imageTagMutabilityExclusionFilters: filters }: LiveRepository) =>
  unlessEmpty(filters)?.map(({ filterType = '', filter = '' }) => ({
    ImageTagMutabilityExclusionFilterType: filterType,
    ImageTagMutabilityExclusionFilterValue: filter,
  }));

const facets = facetsOf<Repository>();

const mutability = facets.together(['ImageTagMutability', 'ImageTagMutabilityExclusionFilters'], async (change) => {
  const { aws, id: repositoryName, properties } = change;
  const { ImageTagMutability = 'MUTABLE' } = properties;
  const request = { repositoryName, ImageTagMutability, ...exclusionsRequest(properties) };
  await aws.send(ecr, new PutImageTagMutabilityCommand(toApi(PutImageTagMutabilityRequest$, request)));
});

const scanning = facets.together(['ImageScanningConfiguration'], async ({ aws, id, properties }) => {
  const imageScanningConfiguration = { scanOnPush: properties.ImageScanningConfiguration?.ScanOnPush ?? false };
  await aws.send(ecr, new PutImageScanningConfigurationCommand({ repositoryName: id, imageScanningConfiguration }));
});

const lifecycle = facets.together(['LifecyclePolicy'], async ({ aws, id: repositoryName, properties }) => {
  const { LifecyclePolicyText: lifecyclePolicyText, RegistryId: registryId } = properties.LifecyclePolicy ?? {};
  if (!lifecyclePolicyText) await aws.sendIfExists(ecr, new DeleteLifecyclePolicyCommand({ repositoryName }));
  else await aws.send(ecr, new PutLifecyclePolicyCommand({ repositoryName, registryId, lifecyclePolicyText }));
});

const policy = facets.putOrRemove('RepositoryPolicyText', {
  put: (document, { aws, id }) =>
    aws.send(ecr, new SetRepositoryPolicyCommand({ repositoryName: id, policyText: text(document) })),
  remove: ({ aws, id }) => aws.sendIfExists(ecr, new DeleteRepositoryPolicyCommand({ repositoryName: id })),
});

const tagging = tagsFacet<Repository>({
  add: (tags, change) => change.aws.send(ecr, new TagResourceCommand({ resourceArn: repositoryArn(change), tags })),
  remove: (tagKeys, change) =>
    change.aws.send(ecr, new UntagResourceCommand({ resourceArn: repositoryArn(change), tagKeys })),
});

export const repository = defineProvider<Repository, RepositoryAttribute>({
  type: 'AWS::ECR::Repository',
  identity: {
    by: 'name',
    property: 'RepositoryName',
    // ECR refuses two hyphens in a row, which a stack's name may have.
    generated: { maxLength: 256, lowerCase: true, stem: (...parts) => parts.map((part) => part.replace(/-+/g, '-')) },
  },
  ref: 'accepted',
  attributes: { Arn: { from: 'accepted' }, RepositoryUri: { from: 'accepted' } },
  reading: { unset: emptyUnlessGiven('LifecyclePolicy') },
  createdWith: ['RepositoryName', 'ImageTagMutabilityExclusionFilters', 'Tags', ...SETTINGS],
  options: ['EmptyOnDelete'],
  // A lifecycle policy expires images, so it comes when nothing else can fail.
  facets: [mutability, scanning, policy, tagging, lifecycle],

  async create({ aws, name, properties }) {
    const tags = unlessEmpty(tagList(properties.Tags));
    const request = { ...pick(properties, SETTINGS), ...exclusionsRequest(properties), repositoryName: name, tags };
    const created = await aws.send(ecr, new CreateRepositoryCommand(toApi(CreateRepositoryRequest$, request)));
    return identify(present(created.repository, 'the repository'));
  },

  async read({ aws, id: repositoryName }) {
    const live = await describe(aws, repositoryName);
    if (!live) return undefined;
    const expiry = await aws.sendIfExists(ecr, new GetLifecyclePolicyCommand({ repositoryName }));
    const access = await aws.sendIfExists(ecr, new GetRepositoryPolicyCommand({ repositoryName }));
    const { tags } = await aws.send(ecr, new ListTagsForResourceCommand({ resourceArn: live.repositoryArn }));
    return {
      ...identify(live),
      properties: {
        ...pick(fromApi<Repository>(Repository$, live), ['RepositoryName', ...SETTINGS]),
        ImageTagMutabilityExclusionFilters: readExclusions(live),
        LifecyclePolicy: expiry && { LifecyclePolicyText: expiry.lifecyclePolicyText, RegistryId: expiry.registryId },
        RepositoryPolicyText: parsed(access?.policyText),
        Tags: usersTags(tags),
      },
    };
  },

  async find({ aws, name }) {
    const live = await describe(aws, name);
    return live && identify(live);
  },

  list: ({ aws }) =>
    aws.all(
      ecr,
      (nextToken) => new DescribeRepositoriesCommand({ nextToken, maxResults: 1000 }),
      (page) => [page.repositories?.map((live) => identify(live).id), page.nextToken],
    ),

  async delete({ aws, id, properties }) {
    await explaining(
      aws.sendIfExists(ecr, new DeleteRepositoryCommand({ repositoryName: id, force: properties.EmptyOnDelete })),
      { code: 'RepositoryNotEmptyException' },
      {
        code: 'repository-not-empty',
        summary: `repository ${id} still holds images`,
        next: 'delete the images, deploy it with emptyOnDelete: true first, or keep it with RemovalPolicy.RETAIN.',
      },
    );
  },
});

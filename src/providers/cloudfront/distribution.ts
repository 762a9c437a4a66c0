import {
  CreateDistributionCommand,
  CreateDistributionWithTagsCommand,
  DeleteDistributionCommand,
  GetDistributionCommand,
  type GetDistributionResult,
  ListDistributionsCommand,
  ListTagsForResourceCommand,
  type Distribution as LiveDistribution,
  TagResourceCommand,
  UntagResourceCommand,
  UpdateDistributionCommand,
} from '@aws-sdk/client-cloudfront';
import { tolerating } from '../../aws/aws-error.ts';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { cloudFront } from '../../aws/services/cloudfront.ts';
import { MINUTE, SECOND } from '../../core/clock.ts';
import { arnOf } from '../../core/environment.ts';
import type { Distribution, DistributionAttribute } from '../../schema/generated/aws-cloudfront.ts';
import { defineProvider } from '../define.ts';
import { facetsOf } from '../parts/facets.ts';
import { emptyUnlessGiven } from '../parts/readings.ts';
import { tagList, tagsFacet, usersTags } from '../parts/tags.ts';
import type { Change, Existing } from '../provider.ts';
import { configFromApi } from './config-from-api.ts';
import { configToApi } from './config-to-api.ts';
import { withCurrentETag } from './etags.ts';

const TAKES = 3 * MINUTE;

const arn = ({ environment, id }: Existing<Distribution>) =>
  arnOf({ ...environment, region: '' }, 'cloudfront', `distribution/${id}`);

const isDeployed = (answer: GetDistributionResult) => answer.Distribution?.Status === 'Deployed';

const configIn = (answer: GetDistributionResult) =>
  present(answer.Distribution?.DistributionConfig, "the distribution's configuration");

const get = (aws: Aws, Id: string) => aws.send(cloudFront, new GetDistributionCommand({ Id }));
const getIfExists = (aws: Aws, Id: string) => aws.sendIfExists(cloudFront, new GetDistributionCommand({ Id }));

function identify(live: LiveDistribution | undefined) {
  const id = present(live?.Id, "the distribution's id");
  return { id, ref: id, attributes: { Id: id, DomainName: present(live?.DomainName, 'its domain name') } };
}

const allIds = (aws: Aws) =>
  aws.all(
    cloudFront,
    (Marker) => new ListDistributionsCommand({ Marker }),
    ({ DistributionList: page }) => [page?.Items?.flatMap(({ Id }) => Id ?? []), page?.NextMarker],
  );

async function update({ aws, id: Id, properties }: Change<Distribution>) {
  const { before, after } = await withCurrentETag(aws, async () => {
    const live = await get(aws, Id);
    const DistributionConfig = configToApi(properties.DistributionConfig, configIn(live).CallerReference);
    const command = new UpdateDistributionCommand({ Id, IfMatch: live.ETag, DistributionConfig });
    return { before: live, after: await aws.send(cloudFront, command) };
  });
  if (isDeployed(after)) return { ready: true };
  // A read may still show the version before, whose `Deployed` must not be taken for this one's.
  await aws.until(
    { waitingFor: 'CloudFront to show the change', expected: SECOND },
    async () => after.ETag === before.ETag || (await get(aws, Id)).ETag !== before.ETag,
  );
  return { ready: false };
}

/** Takes whichever step towards deletion is due, and says whether the distribution is gone. */
async function advanceDeletion(aws: Aws, Id: string): Promise<boolean> {
  let live: GetDistributionResult | undefined = await getIfExists(aws, Id);
  if (live && configIn(live).Enabled) {
    const DistributionConfig = { ...configIn(live), Enabled: false };
    const command = new UpdateDistributionCommand({ Id, IfMatch: live.ETag, DistributionConfig });
    live = await aws.sendIfExists(cloudFront, command);
  }
  if (!live) return true;
  if (!isDeployed(live)) return false;
  await aws.sendIfExists(cloudFront, new DeleteDistributionCommand({ Id, IfMatch: live.ETag }));
  return true;
}

export const distribution = defineProvider<Distribution, DistributionAttribute>({
  type: 'AWS::CloudFront::Distribution',
  identity: { by: 'assignment', repeats: 'with-token' },
  ref: 'accepted',
  attributes: { Id: { from: 'accepted' }, DomainName: { from: 'accepted' } },
  readyAfter: TAKES,
  timeout: 60 * MINUTE,
  warnAfter: 15 * MINUTE,
  // The first three have no counterpart in the API. A multi-tenant distribution refuses several of the usual defaults.
  viaCloudControl: [
    'DistributionConfig.CNAMEs',
    'DistributionConfig.CustomOrigin',
    'DistributionConfig.S3Origin',
    'DistributionConfig.ConnectionMode',
    'DistributionConfig.TenantConfig',
  ],
  reading: {
    ordered: ['DistributionConfig.CacheBehaviors'],
    unset: emptyUnlessGiven(
      'DistributionConfig.CacheBehaviors',
      'DistributionConfig.Aliases',
      'DistributionConfig.CustomErrorResponses',
      'DistributionConfig.WebACLId',
    ),
  },
  createdWith: ['DistributionConfig', 'Tags'],
  facets: [
    facetsOf<Distribution>().together(['DistributionConfig'], update),
    tagsFacet({
      add: (Items, change) =>
        change.aws.send(cloudFront, new TagResourceCommand({ Resource: arn(change), Tags: { Items } })),
      remove: (Items, change) =>
        change.aws.send(cloudFront, new UntagResourceCommand({ Resource: arn(change), TagKeys: { Items } })),
    }),
  ],

  async create({ aws, properties, token }) {
    const DistributionConfig = configToApi(properties.DistributionConfig, token);
    const Items = tagList(properties.Tags);
    const DistributionConfigWithTags = { DistributionConfig, Tags: { Items } };
    const made = await (Items.length > 0
      ? aws.send(cloudFront, new CreateDistributionWithTagsCommand({ DistributionConfigWithTags }))
      : aws.send(cloudFront, new CreateDistributionCommand({ DistributionConfig })));
    return { ...identify(made.Distribution), ready: isDeployed(made) };
  },

  async settle({ aws, id }) {
    const wait = { waitingFor: "the distribution to reach CloudFront's edge locations", expected: TAKES };
    await aws.until(wait, async () => isDeployed(await get(aws, id)));
  },

  async read(resource) {
    const { aws, id } = resource;
    const live = await getIfExists(aws, id);
    if (!live) return undefined;
    const tagged = await aws.sendIfExists(cloudFront, new ListTagsForResourceCommand({ Resource: arn(resource) }));
    const properties = { DistributionConfig: configFromApi(configIn(live)), Tags: usersTags(tagged?.Tags?.Items) };
    return { ...identify(live.Distribution), properties };
  },

  // A listing leaves out the caller's reference.
  async find({ aws, token }) {
    for (const id of await allIds(aws)) {
      const live = await getIfExists(aws, id);
      if (live && configIn(live).CallerReference === token) return identify(live.Distribution);
    }
    return undefined;
  },

  list: ({ aws }) => allIds(aws),

  async delete({ aws, id }) {
    // Either refusal means that a read was behind.
    await aws.until({ waitingFor: 'the distribution to be disabled everywhere', expected: TAKES }, () =>
      tolerating(tolerating(advanceDeletion(aws, id), 'PreconditionFailed'), 'DistributionNotDisabled'),
    );
  },
});

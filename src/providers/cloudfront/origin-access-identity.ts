import {
  CreateCloudFrontOriginAccessIdentityCommand as CreateCommand,
  DeleteCloudFrontOriginAccessIdentityCommand as DeleteCommand,
  GetCloudFrontOriginAccessIdentityCommand as GetCommand,
  ListCloudFrontOriginAccessIdentitiesCommand as ListCommand,
  type CloudFrontOriginAccessIdentity as LiveIdentity,
  UpdateCloudFrontOriginAccessIdentityCommand as UpdateCommand,
} from '@aws-sdk/client-cloudfront';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { cloudFront } from '../../aws/services/cloudfront.ts';
import type {
  CloudFrontOriginAccessIdentity as Identity,
  CloudFrontOriginAccessIdentityAttribute as IdentityAttribute,
} from '../../schema/generated/aws-cloudfront.ts';
import { defineProvider } from '../define.ts';
import { facetsOf } from '../parts/facets.ts';
import { withCurrentETag } from './etags.ts';

const CONFIG = 'CloudFrontOriginAccessIdentityConfig';

function identify(live: LiveIdentity | undefined) {
  const id = present(live?.Id, "the origin access identity's id");
  return { id, ref: id, attributes: { Id: id, S3CanonicalUserId: live?.S3CanonicalUserId } };
}

const identities = (aws: Aws) =>
  aws.all(
    cloudFront,
    (Marker) => new ListCommand({ Marker }),
    ({ CloudFrontOriginAccessIdentityList: page }) => [page?.Items, page?.NextMarker],
  );

const lookUp = async (aws: Aws, Id: string | undefined) =>
  (await aws.sendIfExists(cloudFront, new GetCommand({ Id })))?.CloudFrontOriginAccessIdentity;

export const originAccessIdentity = defineProvider<Identity, IdentityAttribute>({
  type: 'AWS::CloudFront::CloudFrontOriginAccessIdentity',
  identity: { by: 'assignment', repeats: 'with-token' },
  ref: 'accepted',
  attributes: { Id: { from: 'accepted' }, S3CanonicalUserId: { from: 'accepted' } },
  createdWith: [CONFIG],
  facets: [
    facetsOf<Identity>().together([CONFIG], ({ aws, id: Id, properties }) =>
      withCurrentETag(aws, async () => {
        const { ETag, CloudFrontOriginAccessIdentity: live } = await aws.send(cloudFront, new GetCommand({ Id }));
        const config = { ...properties[CONFIG], CallerReference: live?.[CONFIG]?.CallerReference };
        await aws.send(cloudFront, new UpdateCommand({ Id, IfMatch: ETag, [CONFIG]: config }));
      }),
    ),
  ],

  async create({ aws, properties, token }) {
    const command = new CreateCommand({ [CONFIG]: { ...properties[CONFIG], CallerReference: token } });
    return identify((await aws.send(cloudFront, command)).CloudFrontOriginAccessIdentity);
  },

  async read({ aws, id }) {
    const live = await lookUp(aws, id);
    return live && { ...identify(live), properties: { [CONFIG]: { Comment: live[CONFIG]?.Comment ?? '' } } };
  },

  async find({ aws, properties, token }) {
    for (const { Id, Comment = '' } of await identities(aws)) {
      const live = Comment === properties[CONFIG].Comment ? await lookUp(aws, Id) : undefined;
      if (live?.[CONFIG]?.CallerReference === token) return identify(live);
    }
    return undefined;
  },

  list: async ({ aws }) => (await identities(aws)).flatMap(({ Id }) => Id ?? []),

  delete: ({ aws, id: Id }) =>
    withCurrentETag(aws, async () => {
      const live = await aws.sendIfExists(cloudFront, new GetCommand({ Id }));
      if (live) await aws.sendIfExists(cloudFront, new DeleteCommand({ Id, IfMatch: live.ETag }));
    }),
});

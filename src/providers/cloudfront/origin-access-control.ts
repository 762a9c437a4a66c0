import {
  CreateOriginAccessControlCommand,
  DeleteOriginAccessControlCommand,
  GetOriginAccessControlCommand,
  ListOriginAccessControlsCommand,
  type OriginAccessControlConfig,
  UpdateOriginAccessControlCommand,
} from '@aws-sdk/client-cloudfront';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { cloudFront } from '../../aws/services/cloudfront.ts';
import type { OriginAccessControl, OriginAccessControlAttribute } from '../../schema/generated/aws-cloudfront.ts';
import { defineProvider } from '../define.ts';
import { facetsOf } from '../parts/facets.ts';
import { loosely } from '../parts/shapes.ts';
import { withCurrentETag } from './etags.ts';

function identify(given: string | undefined) {
  const id = present(given, "the origin access control's id");
  return { id, ref: id, attributes: { Id: id } };
}

const configOf = (properties: OriginAccessControl) =>
  loosely<OriginAccessControlConfig>({ Description: '', ...properties.OriginAccessControlConfig });

const controls = (aws: Aws) =>
  aws.all(
    cloudFront,
    (Marker) => new ListOriginAccessControlsCommand({ Marker }),
    ({ OriginAccessControlList: page }) => [page?.Items, page?.NextMarker],
  );

export const originAccessControl = defineProvider<OriginAccessControl, OriginAccessControlAttribute>({
  type: 'AWS::CloudFront::OriginAccessControl',
  // The name inside the configuration is unique in the account.
  identity: { by: 'place', within: ['OriginAccessControlConfig'] },
  ref: 'accepted',
  attributes: { Id: { from: 'accepted' } },
  createdWith: ['OriginAccessControlConfig'],
  facets: [
    facetsOf<OriginAccessControl>().together(['OriginAccessControlConfig'], ({ aws, id: Id, properties }) =>
      withCurrentETag(aws, async () => {
        const { ETag } = await aws.send(cloudFront, new GetOriginAccessControlCommand({ Id }));
        const input = { Id, IfMatch: ETag, OriginAccessControlConfig: configOf(properties) };
        await aws.send(cloudFront, new UpdateOriginAccessControlCommand(input));
      }),
    ),
  ],

  async create({ aws, properties }) {
    const command = new CreateOriginAccessControlCommand({ OriginAccessControlConfig: configOf(properties) });
    return identify((await aws.send(cloudFront, command)).OriginAccessControl?.Id);
  },

  async read({ aws, id }) {
    const live = await aws.sendIfExists(cloudFront, new GetOriginAccessControlCommand({ Id: id }));
    const config = live?.OriginAccessControl?.OriginAccessControlConfig;
    const properties = { OriginAccessControlConfig: config } as OriginAccessControl;
    return config && { ...identify(id), properties };
  },

  async find({ aws, properties }) {
    const found = (await controls(aws)).find(({ Name }) => Name === properties.OriginAccessControlConfig.Name);
    return found && identify(found.Id);
  },

  list: async ({ aws }) => (await controls(aws)).flatMap(({ Id }) => Id ?? []),

  delete: ({ aws, id: Id }) =>
    withCurrentETag(aws, async () => {
      const live = await aws.sendIfExists(cloudFront, new GetOriginAccessControlCommand({ Id }));
      if (live) await aws.sendIfExists(cloudFront, new DeleteOriginAccessControlCommand({ Id, IfMatch: live.ETag }));
    }),
});

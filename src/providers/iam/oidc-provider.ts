import {
  AddClientIDToOpenIDConnectProviderCommand,
  CreateOpenIDConnectProviderCommand,
  DeleteOpenIDConnectProviderCommand,
  GetOpenIDConnectProviderCommand,
  ListOpenIDConnectProvidersCommand,
  RemoveClientIDFromOpenIDConnectProviderCommand,
  TagOpenIDConnectProviderCommand,
  UntagOpenIDConnectProviderCommand,
  UpdateOpenIDConnectProviderThumbprintCommand,
} from '@aws-sdk/client-iam';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { iam } from '../../aws/services/iam.ts';
import type { OIDCProvider, OIDCProviderAttribute } from '../../schema/generated/aws-iam.ts';
import { defineProvider } from '../define.ts';
import { facetsOf } from '../parts/facets.ts';
import { unlessEmpty } from '../parts/shapes.ts';
import { tagList, tagsFacet, usersTags } from '../parts/tags.ts';
import type { Physical } from '../provider.ts';
import { iamArn, PROPAGATION } from './common.ts';

const SCHEME = 'https://';

const identify = (arn: string): Physical<OIDCProviderAttribute> => ({ id: arn, ref: arn, attributes: { Arn: arn } });

const at = (OpenIDConnectProviderArn: string) => ({ OpenIDConnectProviderArn });

const getProvider = (aws: Aws, arn: string) => aws.sendIfExists(iam, new GetOpenIDConnectProviderCommand(at(arn)));

const facets = facetsOf<OIDCProvider>();

const clients = facets.members('ClientIdList', {
  key: (ClientID) => ClientID,
  put: (ClientID, { aws, id }) => aws.send(iam, new AddClientIDToOpenIDConnectProviderCommand({ ...at(id), ClientID })),
  remove: (ClientID, { aws, id }) =>
    aws.sendIfExists(iam, new RemoveClientIDFromOpenIDConnectProviderCommand({ ...at(id), ClientID })),
});

const thumbprints = facets.together(['ThumbprintList'], async ({ aws, id, site, previous, properties }) => {
  const ThumbprintList = unlessEmpty(properties.ThumbprintList);
  if (ThumbprintList)
    await aws.send(iam, new UpdateOpenIDConnectProviderThumbprintCommand({ ...at(id), ThumbprintList }));
  else if (unlessEmpty(previous.ThumbprintList)) {
    site.warn('IAM keeps the earlier thumbprints, because it fetches one itself only for a new provider.');
  }
});

const tags = tagsFacet<OIDCProvider>({
  add: (Tags, { aws, id }) => aws.send(iam, new TagOpenIDConnectProviderCommand({ ...at(id), Tags })),
  remove: (TagKeys, { aws, id }) => aws.send(iam, new UntagOpenIDConnectProviderCommand({ ...at(id), TagKeys })),
});

export const oidcProvider = defineProvider<OIDCProvider, OIDCProviderAttribute>({
  type: 'AWS::IAM::OIDCProvider',
  identity: { by: 'name', property: 'Url' },
  ref: 'accepted',
  attributes: { Arn: { from: 'accepted' } },
  readyAfter: PROPAGATION,
  createdWith: ['Url', 'ClientIdList', 'ThumbprintList', 'Tags'],
  facets: [clients, thumbprints, tags],

  async create({ aws, properties }) {
    const created = await aws.send(
      iam,
      new CreateOpenIDConnectProviderCommand({
        Url: properties.Url,
        ClientIDList: unlessEmpty(properties.ClientIdList),
        ThumbprintList: unlessEmpty(properties.ThumbprintList),
        Tags: unlessEmpty(tagList(properties.Tags)),
      }),
    );
    return identify(present(created.OpenIDConnectProviderArn, "the provider's ARN"));
  },

  async read({ aws, id }) {
    const live = await getProvider(aws, id);
    if (!live) return undefined;
    const { Url, ClientIDList: ClientIdList, ThumbprintList, Tags } = live;
    return {
      ...identify(id),
      properties: { Url: `${SCHEME}${Url}`, ClientIdList, ThumbprintList, Tags: usersTags(Tags) },
    };
  },

  async find(creation) {
    if (!creation.name.startsWith(SCHEME)) return undefined;
    const arn = iamArn(creation, `oidc-provider/${creation.name.slice(SCHEME.length)}`);
    return (await getProvider(creation.aws, arn)) && identify(arn);
  },

  async list({ aws }) {
    const { OpenIDConnectProviderList = [] } = await aws.send(iam, new ListOpenIDConnectProvidersCommand({}));
    return OpenIDConnectProviderList.flatMap(({ Arn }) => Arn ?? []);
  },

  async delete({ aws, id }) {
    await aws.sendIfExists(iam, new DeleteOpenIDConnectProviderCommand(at(id)));
  },
});

import {
  CreateIdentityProviderCommand,
  DeleteIdentityProviderCommand,
  DescribeIdentityProviderCommand,
  ListIdentityProvidersCommand,
  UpdateIdentityProviderCommand,
} from '@aws-sdk/client-cognito-identity-provider';
import { cognitoIdp } from '../../aws/services/cognito-idp.ts';
import type {
  UserPoolIdentityProvider,
  UserPoolIdentityProviderAttribute,
} from '../../schema/generated/aws-cognito.ts';
import { defineProvider } from '../define.ts';
import { facetsOf } from '../parts/facets.ts';
import { loosely, pick } from '../parts/shapes.ts';
import { idsInPools, inPool, partsOf } from './pools.ts';

const SETTINGS = ['AttributeMapping', 'IdpIdentifiers', 'ProviderDetails'] as const;
const SECRET_DETAILS = ['client_secret', 'private_key'];

function addressOf(id: string) {
  const [UserPoolId, ProviderName] = partsOf(id);
  return { UserPoolId, ProviderName };
}

const settings = facetsOf<UserPoolIdentityProvider>().merged(
  { AttributeMapping: {}, IdpIdentifiers: [], ProviderDetails: {} },
  async (patch, { aws, id }) => {
    await aws.send(cognitoIdp, new UpdateIdentityProviderCommand({ ...patch, ...addressOf(id) }));
  },
);

export const userPoolIdentityProvider = defineProvider<UserPoolIdentityProvider, UserPoolIdentityProviderAttribute>({
  type: 'AWS::Cognito::UserPoolIdentityProvider',
  identity: { by: 'name', property: 'ProviderName', within: ['UserPoolId'] },
  ref: 'accepted',
  attributes: {},
  sensitive: SECRET_DETAILS.map((key) => `ProviderDetails.${key}` as const),
  reading: { padded: ['ProviderDetails', 'AttributeMapping'] },
  createdWith: ['UserPoolId', 'ProviderName', 'ProviderType', ...SETTINGS],
  facets: [settings],

  async create({ aws, properties }) {
    await aws.send(cognitoIdp, new CreateIdentityProviderCommand(loosely(properties)));
    return inPool(properties.UserPoolId, properties.ProviderName);
  },

  async read({ aws, id }) {
    const address = addressOf(id);
    const live = (await aws.sendIfExists(cognitoIdp, new DescribeIdentityProviderCommand(address)))?.IdentityProvider;
    if (!live) return undefined;
    const details = Object.entries(live.ProviderDetails ?? {}).filter(([key]) => !SECRET_DETAILS.includes(key));
    const found = { ...pick(live, ['ProviderType', ...SETTINGS]), ProviderDetails: Object.fromEntries(details) };
    return { ...inPool(...partsOf(id)), properties: { ...found, ...address } };
  },

  async find({ aws, properties: { UserPoolId, ProviderName } }) {
    const found = await aws.sendIfExists(cognitoIdp, new DescribeIdentityProviderCommand({ UserPoolId, ProviderName }));
    return found && inPool(UserPoolId, ProviderName);
  },

  list: ({ aws }) =>
    idsInPools(aws, (UserPoolId) =>
      aws.all(
        cognitoIdp,
        (NextToken) => new ListIdentityProvidersCommand({ UserPoolId, NextToken }),
        (page) => [page.Providers?.map(({ ProviderName }) => ProviderName), page.NextToken],
      ),
    ),

  async delete({ aws, id }) {
    await aws.sendIfExists(cognitoIdp, new DeleteIdentityProviderCommand(addressOf(id)));
  },
});

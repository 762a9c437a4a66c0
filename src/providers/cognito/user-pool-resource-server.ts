import {
  CreateResourceServerCommand,
  DeleteResourceServerCommand,
  DescribeResourceServerCommand,
  ListResourceServersCommand,
  UpdateResourceServerCommand,
} from '@aws-sdk/client-cognito-identity-provider';
import { cognitoIdp } from '../../aws/services/cognito-idp.ts';
import type { UserPoolResourceServer, UserPoolResourceServerAttribute } from '../../schema/generated/aws-cognito.ts';
import { defineProvider } from '../define.ts';
import { facetsOf } from '../parts/facets.ts';
import { pick } from '../parts/shapes.ts';
import { idsInPools, inPool, partsOf } from './pools.ts';

const SETTINGS = ['Name', 'Scopes'] as const;

function addressOf(id: string) {
  const [UserPoolId, Identifier] = partsOf(id);
  return { UserPoolId, Identifier };
}

const settings = facetsOf<UserPoolResourceServer>().together(SETTINGS, async ({ aws, id, properties }) => {
  const { Name, Scopes = [] } = properties;
  await aws.send(cognitoIdp, new UpdateResourceServerCommand({ Name, Scopes, ...addressOf(id) }));
});

export const userPoolResourceServer = defineProvider<UserPoolResourceServer, UserPoolResourceServerAttribute>({
  type: 'AWS::Cognito::UserPoolResourceServer',
  identity: { by: 'name', property: 'Identifier', within: ['UserPoolId'] },
  ref: 'accepted',
  attributes: {},
  createdWith: ['UserPoolId', 'Identifier', ...SETTINGS],
  facets: [settings],

  async create({ aws, properties }) {
    await aws.send(cognitoIdp, new CreateResourceServerCommand(properties));
    return inPool(properties.UserPoolId, properties.Identifier);
  },

  async read({ aws, id }) {
    const address = addressOf(id);
    const live = (await aws.sendIfExists(cognitoIdp, new DescribeResourceServerCommand(address)))?.ResourceServer;
    if (!live) return undefined;
    const found = pick(live, SETTINGS) as Partial<UserPoolResourceServer>;
    return { ...inPool(...partsOf(id)), properties: { ...found, ...address } };
  },

  async find({ aws, properties: { UserPoolId, Identifier } }) {
    const found = await aws.sendIfExists(cognitoIdp, new DescribeResourceServerCommand({ UserPoolId, Identifier }));
    return found && inPool(UserPoolId, Identifier);
  },

  list: ({ aws }) =>
    idsInPools(aws, (UserPoolId) =>
      aws.all(
        cognitoIdp,
        (NextToken) => new ListResourceServersCommand({ UserPoolId, MaxResults: 50, NextToken }),
        (page) => [page.ResourceServers?.map(({ Identifier }) => Identifier), page.NextToken],
      ),
    ),

  async delete({ aws, id }) {
    await aws.sendIfExists(cognitoIdp, new DeleteResourceServerCommand(addressOf(id)));
  },
});

import {
  CreateGroupCommand,
  DeleteGroupCommand,
  GetGroupCommand,
  ListGroupsCommand,
  UpdateGroupCommand,
} from '@aws-sdk/client-cognito-identity-provider';
import { cognitoIdp } from '../../aws/services/cognito-idp.ts';
import type { UserPoolGroup, UserPoolGroupAttribute } from '../../schema/generated/aws-cognito.ts';
import { defineProvider } from '../define.ts';
import { facetsOf } from '../parts/facets.ts';
import { pick } from '../parts/shapes.ts';
import { idsInPools, inPool, partsOf } from './pools.ts';

const SETTINGS = ['Description', 'Precedence', 'RoleArn'] as const;

function addressOf(id: string) {
  const [UserPoolId, GroupName] = partsOf(id);
  return { UserPoolId, GroupName };
}

const settings = facetsOf<UserPoolGroup>().together(SETTINGS, async ({ aws, id, previous, properties, site }) => {
  const request = { Description: '', ...pick(properties, SETTINGS), ...addressOf(id) };
  const { Group: live } = await aws.send(cognitoIdp, new UpdateGroupCommand(request));
  // Neither has a value that means "none".
  for (const name of ['Precedence', 'RoleArn'] as const) {
    if (previous[name] === undefined || properties[name] !== undefined || live?.[name] === undefined) continue;
    site.warn(
      `Cognito cannot remove a group's ${name}, so it stays ${live[name]}. A new GroupName makes a group without it.`,
    );
  }
});

export const userPoolGroup = defineProvider<UserPoolGroup, UserPoolGroupAttribute>({
  type: 'AWS::Cognito::UserPoolGroup',
  identity: { by: 'name', property: 'GroupName', generated: { maxLength: 128 }, within: ['UserPoolId'] },
  ref: 'accepted',
  attributes: {},
  createdWith: ['UserPoolId', 'GroupName', ...SETTINGS],
  facets: [settings],

  async create({ aws, name, properties }) {
    await aws.send(cognitoIdp, new CreateGroupCommand({ ...properties, GroupName: name }));
    return inPool(properties.UserPoolId, name);
  },

  async read({ aws, id }) {
    const address = addressOf(id);
    const live = (await aws.sendIfExists(cognitoIdp, new GetGroupCommand(address)))?.Group;
    return live && { ...inPool(...partsOf(id)), properties: { ...pick(live, SETTINGS), ...address } };
  },

  async find({ aws, name, properties: { UserPoolId } }) {
    const found = await aws.sendIfExists(cognitoIdp, new GetGroupCommand({ UserPoolId, GroupName: name }));
    return found && inPool(UserPoolId, name);
  },

  list: ({ aws }) =>
    idsInPools(aws, (UserPoolId) =>
      aws.all(
        cognitoIdp,
        (NextToken) => new ListGroupsCommand({ UserPoolId, NextToken }),
        (page) => [page.Groups?.map(({ GroupName }) => GroupName), page.NextToken],
      ),
    ),

  async delete({ aws, id }) {
    await aws.sendIfExists(cognitoIdp, new DeleteGroupCommand(addressOf(id)));
  },
});

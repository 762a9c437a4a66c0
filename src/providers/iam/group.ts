import {
  CreateGroupCommand,
  DeleteGroupCommand,
  GetGroupCommand,
  ListGroupsCommand,
  type Group as LiveGroup,
  UpdateGroupCommand,
} from '@aws-sdk/client-iam';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { iam } from '../../aws/services/iam.ts';
import type { Group, GroupAttribute } from '../../schema/generated/aws-iam.ts';
import { defineProvider } from '../define.ts';
import { facetsOf } from '../parts/facets.ts';
import { pick } from '../parts/shapes.ts';
import type { Physical } from '../provider.ts';
import { deleteClearing, iamArn, PROPAGATION } from './common.ts';
import { endMemberships, membershipsOfGroup } from './memberships.ts';
import { OwnPolicies } from './own-policies.ts';

function identify({ GroupName, Arn }: LiveGroup): Physical<GroupAttribute> {
  const name = present(GroupName, "the group's name");
  return { id: name, ref: name, attributes: { Arn } };
}

const getGroup = async (aws: Aws, GroupName: string) =>
  (await aws.sendIfExists(iam, new GetGroupCommand({ GroupName, MaxItems: 1 })))?.Group;

const policies = new OwnPolicies('Groups');

const path = facetsOf<Group>().together(['Path'], async (change) => {
  const { Path: NewPath = '/' } = change.properties;
  await change.aws.send(iam, new UpdateGroupCommand({ GroupName: change.id, NewPath }));
  return { attributes: { Arn: iamArn(change, `group${NewPath}${change.id}`) } };
});

export const group = defineProvider<Group, GroupAttribute>({
  type: 'AWS::IAM::Group',
  identity: { by: 'name', property: 'GroupName', generated: { maxLength: 128 } },
  ref: 'accepted',
  attributes: { Arn: { from: 'accepted', changesWith: ['Path'] } },
  readyAfter: PROPAGATION,
  createdWith: ['GroupName', 'Path'],
  facets: [path, ...policies.facets()],
  alsoHolds: (properties, id) => policies.claims(id, properties),

  async create({ aws, name, properties }) {
    const created = await aws.send(iam, new CreateGroupCommand({ GroupName: name, Path: properties.Path }));
    return identify(present(created.Group, 'the group'));
  },

  async read(resource) {
    const live = await getGroup(resource.aws, resource.id);
    if (!live) return undefined;
    return {
      ...identify(live),
      properties: { ...pick(live, ['GroupName', 'Path']), ...(await policies.read(resource)) },
    };
  },

  async find({ aws, name }) {
    const live = await getGroup(aws, name);
    return live && identify(live);
  },

  list: ({ aws }) =>
    aws.all(
      iam,
      (Marker) => new ListGroupsCommand({ Marker, MaxItems: 1000 }),
      (page) => [page.Groups?.map((live) => identify(live).id), page.Marker],
    ),

  async delete({ aws, id, properties }) {
    await policies.removeDeclared(aws, id, properties);
    await deleteClearing(aws, new DeleteGroupCommand({ GroupName: id }), async () => {
      await policies.removeAll(aws, id);
      await endMemberships(aws, await membershipsOfGroup(aws, id));
    });
  },
});

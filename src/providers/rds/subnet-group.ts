import {
  CreateDBSubnetGroupCommand,
  DeleteDBSubnetGroupCommand,
  DescribeDBSubnetGroupsCommand,
  ModifyDBSubnetGroupCommand,
} from '@aws-sdk/client-rds';
import type { Aws } from '../../aws/aws.ts';
import { rds } from '../../aws/services/rds.ts';
import type { Environment } from '../../core/environment.ts';
import type { DBSubnetGroup, DBSubnetGroupAttribute } from '../../schema/generated/aws-rds.ts';
import { defineProvider } from '../define.ts';
import { facetsOf } from '../parts/facets.ts';
import { pick, unlessEmpty } from '../parts/shapes.ts';
import { tagList } from '../parts/tags.ts';
import { rdsArn, rdsTags, readTags } from './tags.ts';

const SETTINGS = ['DBSubnetGroupDescription', 'SubnetIds'] as const;

function identify(environment: Environment, name: string) {
  const id = name.toLowerCase();
  return { id, ref: id, attributes: { DBSubnetGroupArn: rdsArn('subgrp', { environment, id }) } };
}

export async function describeSubnetGroup(aws: Aws, name: string) {
  const request = new DescribeDBSubnetGroupsCommand({ DBSubnetGroupName: name.toLowerCase() });
  return (await aws.sendIfExists(rds, request))?.DBSubnetGroups?.[0];
}

const settings = facetsOf<DBSubnetGroup>().together(SETTINGS, async ({ aws, id, properties }) => {
  await aws.send(rds, new ModifyDBSubnetGroupCommand({ DBSubnetGroupName: id, ...pick(properties, SETTINGS) }));
});

export const dbSubnetGroup = defineProvider<DBSubnetGroup, DBSubnetGroupAttribute>({
  type: 'AWS::RDS::DBSubnetGroup',
  identity: { by: 'name', property: 'DBSubnetGroupName', generated: { maxLength: 255, lowerCase: true } },
  ref: 'accepted',
  attributes: { DBSubnetGroupArn: { from: 'accepted' } },
  createdWith: ['DBSubnetGroupName', 'Tags', ...SETTINGS],
  facets: [settings, rdsTags('subgrp')],

  async create({ aws, environment, name, properties }) {
    const group = identify(environment, name);
    const given = { ...pick(properties, SETTINGS), Tags: unlessEmpty(tagList(properties.Tags)) };
    await aws.send(rds, new CreateDBSubnetGroupCommand({ DBSubnetGroupName: group.id, ...given }));
    return group;
  },

  async read(resource) {
    const live = await describeSubnetGroup(resource.aws, resource.id);
    if (!live) return undefined;
    return {
      ...identify(resource.environment, resource.id),
      properties: {
        ...pick(live, ['DBSubnetGroupName', 'DBSubnetGroupDescription']),
        SubnetIds: live.Subnets?.flatMap(({ SubnetIdentifier }) => SubnetIdentifier ?? []),
        Tags: await readTags('subgrp', resource),
      },
    };
  },

  find: async ({ aws, environment, name }) => (await describeSubnetGroup(aws, name)) && identify(environment, name),

  list: ({ aws }) =>
    aws.all(
      rds,
      (Marker) => new DescribeDBSubnetGroupsCommand({ Marker }),
      (page) => [page.DBSubnetGroups?.flatMap(({ DBSubnetGroupName }) => DBSubnetGroupName ?? []), page.Marker],
    ),

  async delete({ aws, id }) {
    await aws.sendIfExists(rds, new DeleteDBSubnetGroupCommand({ DBSubnetGroupName: id }));
  },
});

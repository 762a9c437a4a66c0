// A group's `Ref` is usable only when it is ready: a database reads some parameters just once, when it is created.
import {
  CreateDBClusterParameterGroupCommand,
  CreateDBParameterGroupCommand,
  DeleteDBClusterParameterGroupCommand,
  DeleteDBParameterGroupCommand,
  DescribeDBClusterParameterGroupsCommand,
  DescribeDBClusterParametersCommand,
  DescribeDBParameterGroupsCommand,
  DescribeDBParametersCommand,
  ModifyDBClusterParameterGroupCommand,
  ModifyDBParameterGroupCommand,
  ResetDBClusterParameterGroupCommand,
  ResetDBParameterGroupCommand,
} from '@aws-sdk/client-rds';
import type { Aws } from '../../aws/aws.ts';
import { rds } from '../../aws/services/rds.ts';
import type { Environment } from '../../core/environment.ts';
import type {
  DBClusterParameterGroup,
  DBParameterGroup,
  DBParameterGroupAttribute,
} from '../../schema/generated/aws-rds.ts';
import { defineProvider } from '../define.ts';
import { unlessEmpty } from '../parts/shapes.ts';
import { tagList } from '../parts/tags.ts';
import { type ParameterCalls, parametersFacet, readParameters } from './parameters.ts';
import { rdsArn, rdsTags, readTags } from './tags.ts';

const generated = { maxLength: 255, lowerCase: true };

const named = (name: string) => ({ id: name.toLowerCase(), ref: name.toLowerCase(), attributes: {} });

function identify(environment: Environment, name: string) {
  const { id, ref } = named(name);
  return { id, ref, attributes: { DBParameterGroupName: id, DBParameterGroupArn: rdsArn('pg', { environment, id }) } };
}

const creationOf = ({ Description, Family, Tags }: DBParameterGroup | DBClusterParameterGroup) => ({
  Description,
  DBParameterGroupFamily: Family,
  Tags: unlessEmpty(tagList(Tags)),
});

const groups = (aws: Aws, name?: string) =>
  aws.all(
    rds,
    (Marker) => new DescribeDBParameterGroupsCommand({ DBParameterGroupName: name?.toLowerCase(), Marker }),
    (page) => [page.DBParameterGroups, page.Marker],
  );

const parameters: ParameterCalls = {
  describe: (aws, DBParameterGroupName, which) =>
    aws.all(
      rds,
      (Marker) => new DescribeDBParametersCommand({ DBParameterGroupName, ...which, Marker }),
      (page) => [page.Parameters, page.Marker],
    ),
  modify: (aws, DBParameterGroupName, Parameters) =>
    aws.send(rds, new ModifyDBParameterGroupCommand({ DBParameterGroupName, Parameters })),
  reset: (aws, DBParameterGroupName, Parameters) =>
    aws.send(rds, new ResetDBParameterGroupCommand({ DBParameterGroupName, Parameters, ResetAllParameters: false })),
};

export const dbParameterGroup = defineProvider<DBParameterGroup, DBParameterGroupAttribute>({
  type: 'AWS::RDS::DBParameterGroup',
  identity: { by: 'name', property: 'DBParameterGroupName', generated },
  ref: 'ready',
  attributes: { DBParameterGroupName: { from: 'ready' }, DBParameterGroupArn: { from: 'accepted' } },
  createdWith: ['DBParameterGroupName', 'Description', 'Family', 'Tags'],
  facets: [parametersFacet(parameters), rdsTags('pg')],

  async create({ aws, environment, name, properties }) {
    const group = identify(environment, name);
    await aws.send(
      rds,
      new CreateDBParameterGroupCommand({ DBParameterGroupName: group.id, ...creationOf(properties) }),
    );
    return group;
  },

  async read(resource) {
    const { aws, environment, id } = resource;
    const [live] = await groups(aws, id);
    if (!live) return undefined;
    const { DBParameterGroupName, Description, DBParameterGroupFamily: Family } = live;
    const [Parameters, Tags] = await Promise.all([readParameters(parameters, aws, id), readTags('pg', resource)]);
    return {
      ...identify(environment, id),
      properties: { DBParameterGroupName, Description, Family, Parameters, Tags },
    };
  },

  find: async ({ aws, environment, name }) => (await groups(aws, name))[0] && identify(environment, name),
  list: async ({ aws }) => (await groups(aws)).flatMap(({ DBParameterGroupName }) => DBParameterGroupName ?? []),

  async delete({ aws, id }) {
    await aws.sendIfExists(rds, new DeleteDBParameterGroupCommand({ DBParameterGroupName: id }));
  },
});

const clusterGroups = (aws: Aws, name?: string) =>
  aws.all(
    rds,
    (Marker) =>
      new DescribeDBClusterParameterGroupsCommand({ DBClusterParameterGroupName: name?.toLowerCase(), Marker }),
    (page) => [page.DBClusterParameterGroups, page.Marker],
  );

const clusterParameters: ParameterCalls = {
  describe: (aws, DBClusterParameterGroupName, which) =>
    aws.all(
      rds,
      (Marker) => new DescribeDBClusterParametersCommand({ DBClusterParameterGroupName, ...which, Marker }),
      (page) => [page.Parameters, page.Marker],
    ),
  modify: (aws, DBClusterParameterGroupName, Parameters) =>
    aws.send(rds, new ModifyDBClusterParameterGroupCommand({ DBClusterParameterGroupName, Parameters })),
  reset: (aws, DBClusterParameterGroupName, Parameters) =>
    aws.send(
      rds,
      new ResetDBClusterParameterGroupCommand({ DBClusterParameterGroupName, Parameters, ResetAllParameters: false }),
    ),
};

export const dbClusterParameterGroup = defineProvider<DBClusterParameterGroup, never>({
  type: 'AWS::RDS::DBClusterParameterGroup',
  identity: { by: 'name', property: 'DBClusterParameterGroupName', generated },
  ref: 'ready',
  attributes: {},
  createdWith: ['DBClusterParameterGroupName', 'Description', 'Family', 'Tags'],
  facets: [parametersFacet(clusterParameters), rdsTags('cluster-pg')],

  async create({ aws, name, properties }) {
    const input = { DBClusterParameterGroupName: name.toLowerCase(), ...creationOf(properties) };
    await aws.send(rds, new CreateDBClusterParameterGroupCommand(input));
    return named(name);
  },

  async read(resource) {
    const { aws, id } = resource;
    const [live] = await clusterGroups(aws, id);
    if (!live) return undefined;
    const { DBClusterParameterGroupName, Description, DBParameterGroupFamily: Family } = live;
    const [Parameters, Tags] = await Promise.all([
      readParameters(clusterParameters, aws, id),
      readTags('cluster-pg', resource),
    ]);
    return { ...named(id), properties: { DBClusterParameterGroupName, Description, Family, Parameters, Tags } };
  },

  find: async ({ aws, name }) => (await clusterGroups(aws, name))[0] && named(name),
  list: async ({ aws }) => (await clusterGroups(aws)).flatMap((group) => group.DBClusterParameterGroupName ?? []),

  async delete({ aws, id }) {
    await aws.sendIfExists(rds, new DeleteDBClusterParameterGroupCommand({ DBClusterParameterGroupName: id }));
  },
});

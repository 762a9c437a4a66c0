import {
  CreateSecurityConfigurationCommand,
  DeleteSecurityConfigurationCommand,
  GetSecurityConfigurationCommand,
  GetSecurityConfigurationsCommand,
} from '@aws-sdk/client-glue';
import type { Aws } from '../../aws/aws.ts';
import { glue } from '../../aws/services/glue.ts';
import type { SecurityConfiguration, SecurityConfigurationAttribute } from '../../schema/generated/aws-glue.ts';
import { defineProvider } from '../define.ts';
import { loosely } from '../parts/shapes.ts';

const identify = (name: string) => ({ id: name, ref: name, attributes: {} });

async function liveConfiguration(aws: Aws, Name: string) {
  return (await aws.sendIfExists(glue, new GetSecurityConfigurationCommand({ Name })))?.SecurityConfiguration;
}

export const securityConfiguration = defineProvider<SecurityConfiguration, SecurityConfigurationAttribute>({
  type: 'AWS::Glue::SecurityConfiguration',
  identity: { by: 'name', property: 'Name' },
  ref: 'accepted',
  attributes: {},
  // Glue has no call that changes one.
  replacedBy: ['EncryptionConfiguration'],
  deleteFirstWhenSame: ['Name'],
  createdWith: ['Name', 'EncryptionConfiguration'],
  facets: [],

  async create({ aws, name: Name, properties }) {
    const { S3Encryptions: S3Encryption, ...others } = properties.EncryptionConfiguration;
    const request = { Name, EncryptionConfiguration: { ...others, S3Encryption } };
    await aws.send(glue, new CreateSecurityConfigurationCommand(loosely(request)));
    return identify(Name);
  },

  async read({ aws, id }) {
    const live = await liveConfiguration(aws, id);
    if (!live) return undefined;
    const { S3Encryption, CloudWatchEncryption, JobBookmarksEncryption } = live.EncryptionConfiguration ?? {};
    const EncryptionConfiguration = { S3Encryptions: S3Encryption, CloudWatchEncryption, JobBookmarksEncryption };
    return { ...identify(id), properties: { Name: id, EncryptionConfiguration } };
  },

  find: async ({ aws, name }) => (await liveConfiguration(aws, name)) && identify(name),

  list: ({ aws }) =>
    aws.all(
      glue,
      (NextToken) => new GetSecurityConfigurationsCommand({ NextToken }),
      (page) => [page.SecurityConfigurations?.flatMap(({ Name }) => Name ?? []), page.NextToken],
    ),

  async delete({ aws, id }) {
    await aws.sendIfExists(glue, new DeleteSecurityConfigurationCommand({ Name: id }));
  },
});

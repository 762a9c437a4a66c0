import { CreateAliasCommand, DeleteAliasCommand, ListAliasesCommand, UpdateAliasCommand } from '@aws-sdk/client-kms';
import type { Aws } from '../../aws/aws.ts';
import { kms } from '../../aws/services/kms.ts';
import { arnOf } from '../../core/environment.ts';
import type { Alias, AliasAttribute } from '../../schema/generated/aws-kms.ts';
import { defineProvider } from '../define.ts';
import { facetsOf } from '../parts/facets.ts';
import type { Physical } from '../provider.ts';

const identify = (name: string): Physical<AliasAttribute> => ({ id: name, ref: name, attributes: {} });

/** Each alias's key. DescribeKey could look up one alias, but only with permission from whichever key it points at. */
async function targets(aws: Aws): Promise<Map<string, string>> {
  const aliases = await aws.all(
    kms,
    (Marker) => new ListAliasesCommand({ Marker, Limit: 100 }),
    (page) => [page.Aliases, page.NextMarker],
  );
  return new Map(
    aliases.flatMap(({ AliasName, TargetKeyId }) => (AliasName && TargetKeyId ? [[AliasName, TargetKeyId]] : [])),
  );
}

const target = facetsOf<Alias>().together(['TargetKeyId'], async ({ aws, id, properties: { TargetKeyId } }) => {
  await aws.send(kms, new UpdateAliasCommand({ AliasName: id, TargetKeyId }));
});

export const alias = defineProvider<Alias, AliasAttribute>({
  type: 'AWS::KMS::Alias',
  identity: { by: 'name', property: 'AliasName' },
  ref: 'ready',
  attributes: {},
  createdWith: ['AliasName', 'TargetKeyId'],
  facets: [target],

  async create({ aws, name, properties: { TargetKeyId } }) {
    await aws.send(kms, new CreateAliasCommand({ AliasName: name, TargetKeyId }));
    return identify(name);
  },

  async read({ aws, environment, id, properties }) {
    const keyId = (await targets(aws)).get(id);
    if (!keyId) return undefined;
    // A template may name the key by its id or by its ARN.
    const TargetKeyId = properties.TargetKeyId === keyId ? keyId : arnOf(environment, 'kms', `key/${keyId}`);
    return { ...identify(id), properties: { AliasName: id, TargetKeyId } };
  },

  find: async ({ aws, name }) => ((await targets(aws)).has(name) ? identify(name) : undefined),

  list: async ({ aws }) => [...(await targets(aws)).keys()].filter((name) => !name.startsWith('alias/aws/')),

  async delete({ aws, id }) {
    await aws.sendIfExists(kms, new DeleteAliasCommand({ AliasName: id }));
  },
});

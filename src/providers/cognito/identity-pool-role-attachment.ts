import { GetIdentityPoolRolesCommand, SetIdentityPoolRolesCommand } from '@aws-sdk/client-cognito-identity';
import type { Aws } from '../../aws/aws.ts';
import { cognitoIdentity } from '../../aws/services/cognito-identity.ts';
import { allFinished } from '../../core/collections.ts';
import { CrowflyError } from '../../core/errors.ts';
import type {
  IdentityPoolRoleAttachment as Attachment,
  IdentityPoolRoleAttachment_RoleMapping as Mapping,
  IdentityPoolRoleAttachmentAttribute as Attribute,
} from '../../schema/generated/aws-cognito.ts';
import { defineProvider } from '../define.ts';
import { facetsOf } from '../parts/facets.ts';
import { loosely, unlessEmpty } from '../parts/shapes.ts';
import type { Physical } from '../provider.ts';
import { identityPoolIds } from './identity-pool.ts';

type Roles = Pick<Attachment, 'RoleMappings' | 'Roles'>;

const identify = (poolId: string): Physical<Attribute> => ({ id: poolId, ref: poolId, attributes: { Id: poolId } });

const isEmpty = ({ RoleMappings, Roles }: Roles) => !unlessEmpty(Roles) && !unlessEmpty(RoleMappings);

/** A template's keys cannot hold references, so a mapping may name its provider inside. The API has it as the key. */
function byProvider(mappings: Record<string, Mapping> = {}) {
  const result = new Map<string, Omit<Mapping, 'IdentityProvider'>>();
  for (const [key, { IdentityProvider: provider = key, ...mapping }] of Object.entries(mappings)) {
    if (result.has(provider)) {
      const summary = `RoleMappings has two mappings for ${provider}`;
      throw new CrowflyError({ code: 'invalid-property', summary, next: 'merge them into one.' });
    }
    result.set(provider, mapping);
  }
  return Object.fromEntries(result);
}

function asWritten(live: Record<string, Mapping>, written: Record<string, Mapping> = {}): Record<string, Mapping> {
  const keys = new Map(Object.entries(written).map(([key, { IdentityProvider }]) => [IdentityProvider, key]));
  return Object.fromEntries(
    Object.entries(live).map(([IdentityProvider, mapping]) => {
      const key = keys.get(IdentityProvider);
      return key === undefined ? [IdentityProvider, mapping] : [key, { ...mapping, IdentityProvider }];
    }),
  );
}

async function put(aws: Aws, { IdentityPoolId, RoleMappings, Roles = {} }: Attachment) {
  const request = { IdentityPoolId, Roles, RoleMappings: byProvider(RoleMappings) };
  await aws.send(cognitoIdentity, new SetIdentityPoolRolesCommand(loosely(request)));
}

const rolesOf = (aws: Aws, IdentityPoolId: string) =>
  aws.sendIfExists(cognitoIdentity, new GetIdentityPoolRolesCommand({ IdentityPoolId })) as Promise<Roles | undefined>;

async function hasRoles(aws: Aws, poolId: string) {
  return !isEmpty((await rolesOf(aws, poolId)) ?? {});
}

export const identityPoolRoleAttachment = defineProvider<Attachment, Attribute>({
  type: 'AWS::Cognito::IdentityPoolRoleAttachment',
  identity: { by: 'place', within: ['IdentityPoolId'] },
  ref: 'accepted',
  attributes: { Id: { from: 'accepted' } },
  servedBy: 'IdentityPoolId',
  createdWith: ['IdentityPoolId', 'RoleMappings', 'Roles'],
  facets: [facetsOf<Attachment>().together(['RoleMappings', 'Roles'], ({ aws, properties }) => put(aws, properties))],

  async create({ aws, properties }) {
    await put(aws, properties);
    return identify(properties.IdentityPoolId);
  },

  async read({ aws, id, properties }) {
    const live = await rolesOf(aws, id);
    if (!live || (isEmpty(live) && !isEmpty(properties))) return undefined;
    const RoleMappings = live.RoleMappings && asWritten(live.RoleMappings, properties.RoleMappings);
    return { ...identify(id), properties: { IdentityPoolId: id, RoleMappings, Roles: live.Roles } };
  },

  find: async ({ aws, properties: { IdentityPoolId } }) =>
    (await hasRoles(aws, IdentityPoolId)) ? identify(IdentityPoolId) : undefined,

  async list({ aws }) {
    const ids = await identityPoolIds(aws);
    return (await allFinished(ids.map(async (id) => ((await hasRoles(aws, id)) ? [id] : [])))).flat();
  },

  async delete({ aws, id }) {
    await aws.sendIfExists(
      cognitoIdentity,
      new SetIdentityPoolRolesCommand({ IdentityPoolId: id, Roles: {}, RoleMappings: {} }),
    );
  },
});

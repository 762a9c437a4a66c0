// What metric filters and subscription filters have in common: a name in a group, and one call that replaces it all.
import type { Aws } from '../../aws/aws.ts';
import { facetsOf } from '../parts/facets.ts';
import { pick } from '../parts/shapes.ts';
import type { Context, Creation, Existing, PropertyOf } from '../provider.ts';
import type { Member, MemberIds } from './address.ts';
import { idsInEveryGroup } from './listings.ts';

interface Filter {
  LogGroupName: string;
  FilterName?: string;
  FilterPattern: string;
}

interface FilterKind<Properties> {
  readonly ids: MemberIds;
  readonly settings: readonly PropertyOf<Properties>[];
  put(aws: Aws, properties: Properties): Promise<unknown>;
  /** In the template's shape. */
  describe(aws: Aws, logGroupName: string, filterNamePrefix?: string): Promise<Partial<Properties>[]>;
  remove(aws: Aws, address: { logGroupName: string; filterName: string }): Promise<unknown>;
}

export function filterOfKind<Properties extends Filter>(kind: FilterKind<Properties>) {
  const { ids, settings } = kind;
  const lookUp = async (aws: Aws, { logGroupName, name }: Member) =>
    (await kind.describe(aws, logGroupName, name)).find(({ FilterName }) => FilterName === name);

  const definition = facetsOf<Properties>().together(settings, async ({ aws, id, properties }) => {
    await kind.put(aws, { ...properties, FilterName: ids.parse(id).name });
  });

  return {
    identity: { by: 'name', property: 'FilterName', generated: { maxLength: 512 }, within: ['LogGroupName'] },
    ref: 'accepted',
    attributes: {},
    // Two copies would count or deliver each event twice, and a group has room for few subscriptions.
    deleteFirstWhenSame: ['LogGroupName'],
    createdWith: ['LogGroupName', 'FilterName', ...settings],
    facets: [definition],

    async create({ aws, name, properties }: Creation<Properties>) {
      await kind.put(aws, { ...properties, FilterName: name });
      return ids.identify({ logGroupName: properties.LogGroupName, name });
    },

    async read({ aws, id }: Existing<Properties>) {
      const filter = ids.parse(id);
      const live = await lookUp(aws, filter);
      if (!live) return undefined;
      // An empty pattern is left out of the description.
      const properties = { FilterPattern: '', ...pick(live, ['LogGroupName', 'FilterName', ...settings]) };
      return { ...ids.identify(filter), properties: properties as Partial<Properties> };
    },

    async find({ aws, name, properties }: Creation<Properties>) {
      const filter = { logGroupName: properties.LogGroupName, name };
      return (await lookUp(aws, filter)) && ids.identify(filter);
    },

    list: ({ aws }: Context) =>
      idsInEveryGroup(aws, ids, async (group) =>
        (await kind.describe(aws, group)).flatMap(({ FilterName }) => FilterName ?? []),
      ),

    async delete({ aws, id }: Existing<Properties>) {
      const { logGroupName, name } = ids.parse(id);
      await kind.remove(aws, { logGroupName, filterName: name });
    },
  } as const;
}

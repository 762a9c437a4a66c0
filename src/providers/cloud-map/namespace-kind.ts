// What the three kinds of namespace share.
import {
  DeleteNamespaceCommand,
  GetNamespaceCommand,
  ListNamespacesCommand,
  ListOperationsCommand,
  type Namespace,
  type NamespaceType,
  type OperationFilter,
} from '@aws-sdk/client-servicediscovery';
import type { Aws } from '../../aws/aws.ts';
import type { Command } from '../../aws/command.ts';
import { present } from '../../aws/present.ts';
import { cloudMap } from '../../aws/services/cloud-map.ts';
import { SECOND } from '../../core/clock.ts';
import { CrowflyError } from '../../core/errors.ts';
import type { PrivateDnsNamespace } from '../../schema/generated/aws-servicediscovery.ts';
import type { Facet } from '../define.ts';
import { pick, unlessEmpty } from '../parts/shapes.ts';
import { tagList, type Tag } from '../parts/tags.ts';
import type { Change, Context, Creation, Existing, PropertyOf } from '../provider.ts';
import { created, finished, isUnfinished } from './operations.ts';
import { cloudMapTags, readTags } from './tags.ts';

type Started = Command<{ OperationId?: string }>;

interface Kind<Properties> {
  readonly type: NamespaceType;
  /** The properties that `update` sends. */
  readonly editable: readonly PropertyOf<Properties>[];
  create(
    common: { Name: string; Description?: string; CreatorRequestId: string; Tags?: Tag[] },
    properties: Properties,
  ): Started;
  update(change: Change<Properties>): Started;
  /** Whether another's namespace of this kind and name stands in the way. Default: it does. */
  clashes?(other: Namespace, creation: Creation<Properties>): Promise<boolean>;
}

const getNamespace = async (aws: Aws, Id: string | undefined) =>
  (await aws.sendIfExists(cloudMap, new GetNamespaceCommand({ Id })))?.Namespace;

async function namespacesOf(aws: Aws, type: NamespaceType) {
  const all = await aws.all(
    cloudMap,
    (NextToken) => new ListNamespacesCommand({ NextToken }),
    (page) => [page.Namespaces, page.NextToken],
  );
  return all.filter(({ Type }) => Type === type);
}

function identify(live: Namespace | undefined) {
  const id = present(live?.Id, "the namespace's id");
  const zone = live?.Type === 'HTTP' ? {} : { HostedZoneId: live?.Properties?.DnsProperties?.HostedZoneId };
  return { id, ref: id, attributes: { Id: id, Arn: live?.Arn, ...zone } };
}

/** For one that was found again while its operation may still have been running. */
async function settle({ aws, id }: Existing<unknown>, expected: number) {
  const Filters: OperationFilter[] = [
    { Name: 'NAMESPACE_ID', Values: [id] },
    { Name: 'TYPE', Values: ['CREATE_NAMESPACE'] },
  ];
  await aws.until({ waitingFor: 'the namespace to be created', expected }, async () => {
    const operations = await aws.all(
      cloudMap,
      (NextToken) => new ListOperationsCommand({ Filters, NextToken }),
      (page) => [page.Operations, page.NextToken],
    );
    return !operations.some(isUnfinished);
  });
  const live = await getNamespace(aws, id);
  if (live) return identify(live).attributes;
  throw new CrowflyError({ code: 'vanished', summary: `${id} no longer exists`, next: 'find out what deleted it.' });
}

async function read({ aws, id, properties }: Existing<PrivateDnsNamespace>) {
  const live = await getNamespace(aws, id);
  if (!live) return undefined;
  const TTL = live.Properties?.DnsProperties?.SOA?.TTL;
  const shown = {
    ...pick(live, ['Name', 'Description']),
    // Only Route 53 shows it, and it never changes.
    ...pick(properties, ['Vpc']),
    ...(TTL !== undefined && { Properties: { DnsProperties: { SOA: { TTL } } } }),
    Tags: await readTags(aws, live.Arn),
  };
  return { ...identify(live), properties: shown };
}

export function namespaceOf<Properties extends PrivateDnsNamespace>(kind: Kind<Properties>) {
  // A hosted zone is made, and removed, along with the others.
  const expected = (kind.type === 'HTTP' ? 2 : 45) * SECOND;
  const settings: Facet<Properties> = {
    properties: kind.editable,
    async apply(change) {
      const started = await change.aws.send(cloudMap, kind.update(change));
      await finished(change.aws, started, { waitingFor: 'the namespace to be updated', expected: 2 * SECOND });
      return { ready: true };
    },
  };
  return {
    ref: 'ready',
    readyAfter: expected,
    facets: [settings, cloudMapTags<Properties>()],

    /** Its id is certain only once the operation has ended. */
    async create({ aws, token, properties }: Creation<Properties>) {
      const { Name, Description, Tags } = properties;
      const common = { Name, Description, CreatorRequestId: token, Tags: unlessEmpty(tagList(Tags)) };
      const started = await aws.send(cloudMap, kind.create(common, properties));
      const { Targets } = await created(aws, started, { waitingFor: 'the namespace to be created', expected });
      const Id = present(Targets?.NAMESPACE, "the namespace's id");
      return { ...identify((await aws.send(cloudMap, new GetNamespaceCommand({ Id }))).Namespace), ready: true };
    },

    settle: (resource: Existing<Properties>) => settle(resource, expected),
    read,

    async find(creation: Creation<Properties>) {
      const { aws, token, name } = creation;
      for (const { Id, Name } of await namespacesOf(aws, kind.type)) {
        const live = Name === name && (await getNamespace(aws, Id));
        if (!live) continue;
        if (live.CreatorRequestId === token || ((await kind.clashes?.(live, creation)) ?? true)) return identify(live);
      }
      return undefined;
    },

    list: async ({ aws }: Context) => (await namespacesOf(aws, kind.type)).map((live) => identify(live).id),

    async delete({ aws, id }: Existing<Properties>) {
      const started = await aws.sendIfExists(cloudMap, new DeleteNamespaceCommand({ Id: id }));
      if (started) await finished(aws, started, { waitingFor: 'the namespace to be deleted', expected });
    },
  } as const;
}

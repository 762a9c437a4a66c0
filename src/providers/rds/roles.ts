import type { Aws } from '../../aws/aws.ts';
import type { DataStore } from '../parts/data-store.ts';
import { facetsOf } from '../parts/facets.ts';

interface Role {
  RoleArn: string;
  FeatureName?: string;
}
interface HasRoles {
  AssociatedRoles?: { RoleArn?: string; FeatureName?: string; Status?: string }[];
}

interface RoleCalls {
  add(aws: Aws, id: string, role: Role): Promise<unknown>;
  remove(aws: Aws, id: string, role: Role): Promise<unknown>;
}

/** A feature has one role at a time, and each change must be over before the next. */
export function rolesFacet<Live extends HasRoles>(store: DataStore<Live>, calls: RoleCalls) {
  const has = ({ AssociatedRoles = [] }: Live, { RoleArn, FeatureName }: Role) =>
    AssociatedRoles.find((live) => live.RoleArn === RoleArn && (live.FeatureName ?? '') === (FeatureName ?? ''));
  return facetsOf<{ AssociatedRoles?: Role[] }>().members('AssociatedRoles', {
    key: ({ RoleArn, FeatureName = '' }) => `${FeatureName} ${RoleArn}`,
    removeFirst: true,
    async put(role, { aws, id }) {
      if (has(await store.ready(aws, id), role)) return;
      await calls.add(aws, id, role);
      await store.ready(aws, id, (live) => has(live, role)?.Status === 'PENDING');
    },
    async remove(role, { aws, id }) {
      if (!has(await store.ready(aws, id), role)) return;
      await calls.remove(aws, id, role);
      await store.ready(aws, id, (live) => has(live, role) !== undefined);
    },
  });
}

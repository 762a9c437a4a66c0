import { entryOf } from '../../../core/collections.ts';
import type { HostedGaps } from '../gap.ts';
import { clusterFixes } from './clusters.ts';
import { groupChangeFixes, groupFixes } from './groups.ts';
import { Region } from './region.ts';
import { snapshotFixes, subnetGroupFixes, tagFixes, versionFixes } from './surroundings.ts';

/** moto can neither change nor delete a cache, so the sandbox keeps them itself. No cache server runs. */
export const elastiCacheGaps: HostedGaps = ({ timing }) => {
  const regions = new Map<string, Region>();
  const regionOf = ({ region }: { region: string }) => entryOf(regions, region, () => new Region(region, timing));
  return {
    ...clusterFixes(regionOf),
    ...groupFixes(regionOf),
    ...groupChangeFixes(regionOf),
    ...subnetGroupFixes(regionOf),
    ...snapshotFixes(regionOf),
    ...tagFixes(regionOf),
    ...versionFixes,
  };
};

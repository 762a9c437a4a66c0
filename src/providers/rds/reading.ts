import type { Reading } from '../../core/traits.ts';
import { lowerCase, sameRelease } from '../parts/readings.ts';

/** A database made from one of these starts with its settings. */
const ORIGINS = [
  'DBSnapshotIdentifier',
  'SnapshotIdentifier',
  'SourceDBInstanceIdentifier',
  'SourceDBClusterIdentifier',
];

/** What instances and clusters share. */
export const READING: Reading = {
  same: { EngineVersion: sameRelease },
  spelling: { PreferredMaintenanceWindow: lowerCase, DBSubnetGroupName: lowerCase, Engine: lowerCase },
  given(expected) {
    const isMember = expected.DBClusterIdentifier !== undefined && expected.DBInstanceClass !== undefined;
    const inherits = isMember || ORIGINS.some((name) => expected[name] !== undefined);
    // Storage that scales by itself outgrows what was asked for.
    return { ...(inherits && { chosen: ['*'] }), ignored: expected.MaxAllocatedStorage ? ['AllocatedStorage'] : [] };
  },
};

import { RDSClient } from '@aws-sdk/client-rds';
import { MINUTE } from '../../core/clock.ts';
import type { Service, TransientError } from '../service.ts';

const busy = (operation: RegExp, code: string, waitingFor: string, minutes: number): TransientError => ({
  operation,
  code,
  // A database that is stopped stays so.
  message: /^(?!.*stopped)/is,
  cause: 'busy',
  waitingFor,
  lastsAtMost: minutes * MINUTE,
});

// Providers wait for a database to be idle before they write, so these rules cover only a status that lags.
const CHANGES = /^(Modify|Reboot|Promote|AddRole|RemoveRole|RemoveFromGlobal|EnableHttp|DisableHttp)/;

export const rds: Service = {
  name: 'RDS',
  createClient: (settings) => new RDSClient(settings),
  notFound: [
    'DBClusterNotFoundFault',
    'DBClusterParameterGroupNotFoundFault',
    'DBClusterRoleNotFoundFault',
    'DBClusterSnapshotNotFoundFault',
    'DBInstanceNotFoundFault',
    'DBInstanceRoleNotFoundFault',
    'DBParameterGroupNotFoundFault',
    'DBSnapshotNotFoundFault',
    'DBSubnetGroupNotFoundFault',
  ],
  transient: [
    { code: 'InvalidParameterValue', message: /IAM role ARN value is invalid|ENHANCED_MONITORING/, cause: 'iam' },
    busy(/^CreateDBInstance$/, 'InvalidDBClusterStateFault', 'the cluster to accept an instance', 20),
    busy(/^CreateDBClusterSnapshot$/, 'InvalidDBClusterStateFault', 'the cluster to allow a snapshot', 20),
    busy(CHANGES, 'InvalidDBInstanceStateFault', 'another change to the database', 10),
    busy(CHANGES, 'InvalidDBClusterStateFault', 'another change to the cluster', 10),
    busy(CHANGES, 'InvalidResourceStateFault', 'another change to the cluster', 10),
    busy(/^(Modify|Reset)/, 'InvalidDBParameterGroupStateFault', 'earlier parameters to be applied', 10),
    busy(/^Delete/, 'InvalidDBParameterGroupStateFault', 'its databases to let go of it', 2),
    busy(/^Delete/, 'InvalidDBSubnetGroupStateFault', 'its databases to let go of it', 2),
  ],
  locks({ input }) {
    const group = input.DBClusterParameterGroupName ?? input.DBParameterGroupName;
    return input.Parameters !== undefined && typeof group === 'string' ? group : undefined;
  },
};

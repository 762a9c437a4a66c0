// How to reach a database, in the fields that AWS's rotation functions read from a secret.
import { DescribeDBClustersCommand, DescribeDBInstancesCommand } from '@aws-sdk/client-rds';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { rds } from '../../aws/services/rds.ts';
import { MINUTE } from '../../core/clock.ts';
import { CrowflyError } from '../../core/errors.ts';
import type { SecretTargetAttachment } from '../../schema/generated/aws-secretsmanager.ts';

/** RDS's API describes DocumentDB too. */
export const isDescribedByRds = (targetType: string) => /^AWS::(RDS|DocDB)::DB(Instance|Cluster)$/.test(targetType);

export const DOCUMENT_DB_ENGINE = 'mongo';

/** A secret names the family, as `postgres` for `aurora-postgresql` and `oracle` for `oracle-ee`. */
function familyOf(engine: string): string {
  if (engine === 'docdb') return DOCUMENT_DB_ENGINE;
  if (engine === 'aurora') return 'mysql';
  return /mysql|postgres|mariadb|oracle|sqlserver|db2/.exec(engine)?.[0] ?? engine;
}

async function describeInstance(aws: Aws, DBInstanceIdentifier: string) {
  const { DBInstances } = await aws.send(rds, new DescribeDBInstancesCommand({ DBInstanceIdentifier }));
  const { Engine, Endpoint, DBName: dbname, ...live } = present(DBInstances?.[0], 'the database');
  return {
    Engine,
    host: Endpoint?.Address,
    port: Endpoint?.Port,
    dbname,
    dbInstanceIdentifier: live.DBInstanceIdentifier,
  };
}

async function describeCluster(aws: Aws, DBClusterIdentifier: string) {
  const { DBClusters } = await aws.send(rds, new DescribeDBClustersCommand({ DBClusterIdentifier }));
  const { Engine, Endpoint: host, Port: port, DatabaseName: dbname, ...live } = present(DBClusters?.[0], 'the cluster');
  return { Engine, host, port, dbname, dbClusterIdentifier: live.DBClusterIdentifier };
}

export async function connectionTo(aws: Aws, { TargetType, TargetId }: SecretTargetAttachment) {
  if (!isDescribedByRds(TargetType)) {
    throw new CrowflyError({
      code: 'unsupported-property',
      summary: `a secret cannot be attached to an ${TargetType} here`,
      next: 'attach it to an instance or cluster of RDS or DocumentDB.',
    });
  }
  const describe = TargetType.endsWith('Cluster') ? describeCluster : describeInstance;
  const { Engine, ...where } = await aws.until(
    { waitingFor: "the database's address", expected: 5 * MINUTE },
    async () => {
      const live = await describe(aws, TargetId);
      return live.host !== undefined && live;
    },
  );
  const engine = familyOf(present(Engine, "the database's engine"));
  const fields = { engine, ...where, ssl: engine === DOCUMENT_DB_ENGINE || undefined };
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined && value !== ''));
}

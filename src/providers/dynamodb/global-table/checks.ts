// Mistakes that would otherwise lose a setting on the way to a region's table, or show only minutes into a deploy.
import { type Problem, throwIfAny } from '../../../core/errors.ts';
import type { GlobalTable } from '../../../schema/generated/aws-dynamodb.ts';
import { indexNamed } from '../steps.ts';
import { regionalTable, type Replica, replicaIn, scalingsOf } from './regional.ts';

const invalid = (summary: string, next: string): Problem => ({ code: 'invalid-property', summary, next });

function* capacityProblems(table: GlobalTable, replica: Replica): Generator<Problem> {
  const regional = regionalTable(table, replica.Region);
  for (const name of [undefined, ...(table.GlobalSecondaryIndexes ?? []).map(({ IndexName }) => IndexName)]) {
    const where = `${name ? `index ${name}` : 'the table'} in ${replica.Region}`;
    const [writes, reads] = name ? [indexNamed(table, name) ?? {}, indexNamed(replica, name)] : [table, replica];
    const { Read, Write } = scalingsOf(writes, reads);
    const fixed = reads?.ReadProvisionedThroughputSettings?.ReadCapacityUnits;
    if (table.BillingMode === 'PAY_PER_REQUEST') {
      if (Read ?? Write ?? fixed)
        yield invalid(`${where} is billed on demand, but has capacity`, 'remove one of the two.');
    } else if (!(name ? indexNamed(regional, name) : regional)?.ProvisionedThroughput || (Read && fixed)) {
      yield invalid(
        `${where} needs auto scaling for writes, and either fixed capacity or auto scaling for reads`,
        'give both, or set BillingMode to PAY_PER_REQUEST.',
      );
    }
  }
}

function* replicaProblems(table: GlobalTable, replica: Replica): Generator<Problem> {
  const { Region, GlobalSecondaryIndexes = [] } = replica;
  if (replicaIn(table, Region) !== replica) yield invalid(`Replicas names ${Region} twice`, 'remove one of them.');
  for (const { IndexName } of GlobalSecondaryIndexes.filter((index) => !indexNamed(table, index.IndexName))) {
    yield invalid(`the replica in ${Region} names index ${IndexName}, which the table lacks`, 'correct the name.');
  }
  if (replica.SSESpecification && !table.SSESpecification?.SSEEnabled) {
    yield invalid(`the replica in ${Region} has a KMS key, but SSEEnabled is not set`, 'set it, or remove the key.');
  }
  if (replica.ReplicaStreamSpecification && !table.StreamSpecification) {
    const summary = `the replica in ${Region} has settings for a stream, but the table has none`;
    yield invalid(summary, 'add a StreamSpecification, or remove them.');
  }
  yield* capacityProblems(table, replica);
}

export function checkGlobalTable(table: GlobalTable, home: string): void {
  const problems = table.Replicas.flatMap((replica) => [...replicaProblems(table, replica)]);
  if (!replicaIn(table, home)) problems.push(invalid(`Replicas lacks ${home}, the stack's own region`, 'add it.'));
  if (table.Replicas.length > 1 && !table.StreamSpecification) {
    const next = 'add a StreamSpecification with NEW_AND_OLD_IMAGES.';
    problems.push(invalid('a table in several regions needs a stream', next));
  }
  throwIfAny(problems);
}

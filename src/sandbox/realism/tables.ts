import type { DescribeTableOutput, UpdateTableInput } from '@aws-sdk/client-dynamodb';
import { MINUTE, SECOND } from '../../core/clock.ts';
import { type GapCall, type HostedGaps, ServiceError } from '../gaps/gap.ts';
import { regionalRecords } from '../gaps/memory.ts';
import { lifecycle } from './lifecycle.ts';
import { hasPassed } from './timing.ts';

export const CREATE_TAKES = 6 * SECOND;
const BACKUPS_FOLLOW_AFTER = 4 * SECOND;
const AN_INDEX_TAKES = 8 * MINUTE;

const nameIn = ({ TableName }: { TableName?: unknown }) => String(TableName).replace(/^.*:table\//, '');

const inUse = (reason: string) => ({
  code: 'ResourceInUseException',
  message: `Attempt to change a resource which is still in use: ${reason}`,
});

const statuses = lifecycle({
  nameMember: 'TableName',
  nameIn,
  statuses: {
    CREATING: { by: ['CreateTable'], lasts: CREATE_TAKES },
    UPDATING: { by: ['UpdateTable'], lasts: 5 * SECOND },
    DELETING: { by: ['DeleteTable'], lasts: 3 * SECOND },
  },
  statusMember: 'TableStatus',
  describedBy: ['DescribeTable'],
  unseenBy: [
    'PutItem',
    'GetItem',
    'UpdateItem',
    'DeleteItem',
    'Query',
    'Scan',
    'UpdateTimeToLive',
    'UpdateContributorInsights',
    'EnableKinesisStreamingDestination',
  ],
  inUse: (name, status) => inUse(`Table is being ${status.toLowerCase().replace(/ing$/, 'ed')}: ${name}`),
});

/** A table is ACTIVE before its backups and its new index are. */
const laggards: HostedGaps = ({ timing }) => {
  const backups = regionalRecords<number>();
  const indexes = regionalRecords<{ name: string | undefined; until: number }>();

  async function newIndexOf(call: GapCall<{ TableName?: string }, unknown>) {
    const index = (await indexes(call)).get(nameIn(call.input));
    return index && !hasPassed(index.until) ? index.name : undefined;
  }

  return {
    async CreateTable(call: GapCall) {
      const output = await call.forward();
      (await backups(call)).set(nameIn(call.input), timing.after(CREATE_TAKES + BACKUPS_FOLLOW_AFTER));
      return output;
    },
    async UpdateContinuousBackups(call: GapCall) {
      if (hasPassed((await backups(call)).get(nameIn(call.input)) ?? 0)) return call.forward();
      const message = `Backups are being enabled for the table: ${nameIn(call.input)}. Please retry later`;
      throw new ServiceError({ code: 'ContinuousBackupsUnavailableException', message });
    },
    async UpdateTable(call: GapCall<UpdateTableInput>) {
      const { GlobalSecondaryIndexUpdates: updates = [] } = call.input;
      const building = await newIndexOf(call);
      // Deleting the new index is how its creation is called off.
      const callsOff = updates.some(({ Delete }) => Delete && Delete.IndexName === building);
      if (building && updates.length > 0 && !callsOff)
        throw new ServiceError(inUse(`Index is being updated: ${building}`));
      const output = await call.forward();
      const name = updates.find(({ Create }) => Create)?.Create?.IndexName;
      if (name || callsOff)
        (await indexes(call)).set(nameIn(call.input), { name, until: timing.after(AN_INDEX_TAKES) });
      return output;
    },
    async DeleteTable(call: GapCall) {
      if (!(await newIndexOf(call))) return call.forward();
      throw new ServiceError(inUse('Cannot delete table while indexes are being created, updated, or deleted.'));
    },
    async DescribeTable(call: GapCall<object, DescribeTableOutput>) {
      const [output, building] = [await call.forward(), await newIndexOf(call)];
      const index = output.Table?.GlobalSecondaryIndexes?.find(({ IndexName }) => IndexName === building);
      if (index) Object.assign(index, { IndexStatus: 'CREATING', Backfilling: true });
      return output;
    },
  };
};

export const tableStates = [statuses, laggards];

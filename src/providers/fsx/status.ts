// Reading a file system, and waiting for it.
import { type AdministrativeAction, DescribeFileSystemsCommand, type FileSystem } from '@aws-sdk/client-fsx';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { fsx } from '../../aws/services/fsx.ts';
import { MINUTE } from '../../core/clock.ts';
import { CrowflyError } from '../../core/errors.ts';

export const USUALLY = { create: 20 * MINUTE, update: 5 * MINUTE, delete: 10 * MINUTE };

/** The other actions, such as optimizing new storage, take hours and leave the file system usable. */
const changesOf = ({ AdministrativeActions = [] }: FileSystem) =>
  AdministrativeActions.filter(({ AdministrativeActionType: type }) => type?.startsWith('FILE_SYSTEM_'));

const timeOf = ({ RequestTime }: AdministrativeAction) => RequestTime?.getTime() ?? 0;

const isBusy = (live: FileSystem) =>
  live.Lifecycle === 'CREATING' ||
  live.Lifecycle === 'UPDATING' ||
  changesOf(live).some(({ Status }) => Status === 'PENDING' || Status === 'IN_PROGRESS');

export async function allFileSystems(aws: Aws) {
  const all = await aws.all(
    fsx,
    (NextToken) => new DescribeFileSystemsCommand({ NextToken }),
    (page) => [page.FileSystems, page.NextToken],
  );
  return all.filter(({ Lifecycle }) => Lifecycle !== 'DELETING');
}

export async function describe(aws: Aws, id: string) {
  return (await aws.sendIfExists(fsx, new DescribeFileSystemsCommand({ FileSystemIds: [id] })))?.FileSystems?.[0];
}

export function atRest(aws: Aws, id: string, expected = USUALLY.update): Promise<FileSystem> {
  return aws.until({ waitingFor: 'the file system', expected }, async () => {
    const { FileSystems } = await aws.send(fsx, new DescribeFileSystemsCommand({ FileSystemIds: [id] }));
    const live = present(FileSystems?.[0], 'the file system');
    return !isBusy(live) && live;
  });
}

export function failure(summary: string, detail: string | undefined) {
  return new CrowflyError({
    code: 'not-ready',
    summary,
    detail,
    next: 'correct what FSx reports, and run the command again.',
  });
}

export async function available(aws: Aws, id: string): Promise<FileSystem> {
  const live = await atRest(aws, id, USUALLY.create);
  if (live.Lifecycle === 'AVAILABLE') return live;
  throw failure(`file system ${id} is ${live.Lifecycle}, not AVAILABLE`, live.FailureDetails?.Message);
}

/** Waits for the changes asked for since `before` was read. A failed one leaves the file system AVAILABLE. */
export async function changedSince(aws: Aws, id: string, before: FileSystem): Promise<void> {
  const since = Math.max(0, ...changesOf(before).map(timeOf));
  const changes = changesOf(await atRest(aws, id));
  const failed = changes.find((action) => action.Status === 'FAILED' && timeOf(action) > since);
  if (failed) throw failure(`FSx could not change file system ${id}`, failed.FailureDetails?.Message);
}

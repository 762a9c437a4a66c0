// Finding a directory, and waiting for it.
import { DescribeDirectoriesCommand, type DirectoryDescription } from '@aws-sdk/client-directory-service';
import type { Aws } from '../../aws/aws.ts';
import { directoryService } from '../../aws/services/directory-service.ts';
import { MINUTE } from '../../core/clock.ts';
import { CrowflyError } from '../../core/errors.ts';

export const USUALLY = { create: 30 * MINUTE, delete: 8 * MINUTE };

const isBusy = ({ Stage = 'Requested' }: DirectoryDescription) =>
  ['Requested', 'Creating', 'Created', 'Restoring', 'Updating'].includes(Stage);

export const isGoing = ({ Stage }: DirectoryDescription) => Stage === 'Deleting' || Stage === 'Deleted';

export async function allDirectories(aws: Aws) {
  const directories = await aws.all(
    directoryService,
    (NextToken) => new DescribeDirectoriesCommand({ NextToken }),
    (page) => [page.DirectoryDescriptions, page.NextToken],
  );
  return directories.filter((directory) => directory.Type === 'MicrosoftAD' && !isGoing(directory));
}

export async function describe(aws: Aws, id: string) {
  const found = await aws.sendIfExists(directoryService, new DescribeDirectoriesCommand({ DirectoryIds: [id] }));
  return found?.DirectoryDescriptions?.find(({ Stage }) => Stage !== 'Deleted');
}

/** The directory once nothing is under way on it. Undefined if it is gone. */
export async function atRest(aws: Aws, id: string) {
  const { live } = await aws.until({ waitingFor: 'the domain controllers', expected: USUALLY.create }, async () => {
    const live = await describe(aws, id);
    return !(live && isBusy(live)) && { live };
  });
  return live;
}

export async function active(aws: Aws, id: string): Promise<DirectoryDescription> {
  // Unlike the looks that follow, this one waits out the lag after a create.
  const first = await aws.send(directoryService, new DescribeDirectoriesCommand({ DirectoryIds: [id] }));
  const live = first.DirectoryDescriptions?.find((directory) => !isBusy(directory)) ?? (await atRest(aws, id));
  if (live?.Stage === 'Active') return live;
  throw new CrowflyError({
    code: 'not-ready',
    summary: `directory ${id} is ${live?.Stage ?? 'Deleted'}, not Active`,
    detail: live?.StageReason,
    next: 'check its subnets and their network ACLs, then deploy again.',
  });
}

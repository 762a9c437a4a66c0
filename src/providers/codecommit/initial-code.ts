import {
  CreateCommitCommand,
  GetBranchCommand,
  GetCommitCommand,
  GetRepositoryCommand,
} from '@aws-sdk/client-codecommit';
import type { Aws } from '../../aws/aws.ts';
import { codeCommit } from '../../aws/services/codecommit.ts';
import type { Repository } from '../../schema/generated/aws-codecommit.ts';
import { facetsOf } from '../parts/facets.ts';
import type { ArchivedFile } from './archive.ts';

/** CodeCommit takes 100 files and 7 MB at once. The margin is for their encoding. */
const COMMIT = { files: 100, bytes: 5_000_000 };
const IGNORED = 'Code only fills a new repository, so the change to it is not committed. Push it with Git.';

function inCommits(files: readonly ArchivedFile[]): ArchivedFile[][] {
  const commits: { files: ArchivedFile[]; bytes: number }[] = [];
  for (const file of files) {
    let last = commits.at(-1);
    if (!last || last.files.length === COMMIT.files || last.bytes + file.fileContent.length > COMMIT.bytes) {
      commits.push((last = { files: [], bytes: 0 }));
    }
    last.files.push(file);
    last.bytes += file.fileContent.length;
  }
  return commits.map((commit) => commit.files);
}

/** The last commit of the default branch. Undefined in an empty repository. */
async function headOf(aws: Aws, repositoryName: string) {
  const { repositoryMetadata } = await aws.send(codeCommit, new GetRepositoryCommand({ repositoryName }));
  const branchName = repositoryMetadata?.defaultBranch;
  if (!branchName) return undefined;
  const commitId = (await aws.send(codeCommit, new GetBranchCommand({ repositoryName, branchName }))).branch?.commitId;
  const { commit } = await aws.send(codeCommit, new GetCommitCommand({ repositoryName, commitId }));
  return { commitId, message: commit?.message?.trim() };
}

export const initialCode = facetsOf<Repository>().together(['Code'], async ({ aws, site, previous, properties }) => {
  const { Code, RepositoryName: repositoryName } = properties;
  if (!Code) return;
  if (previous.Code) return site.warn(IGNORED);
  // Loaded here, so that a repository without Code does not pay for S3's client and the unzipper.
  const { filesIn } = await import('./archive.ts');
  const commits = inCommits(await filesIn(aws, Code.S3));
  const messages = commits.map(
    (_, i) => `Initial commit${commits.length > 1 ? `, part ${i + 1} of ${commits.length}` : ''}`,
  );

  // The last message shows how far an interrupted run got.
  const head = await headOf(aws, repositoryName);
  const done = messages.findIndex((message) => message === head?.message) + 1;
  if (head && done === 0) return site.warn(IGNORED);
  let parentCommitId = head?.commitId;
  for (const [i, putFiles] of [...commits.entries()].slice(done)) {
    const branchName = Code.BranchName ?? 'main';
    const request = { repositoryName, branchName, parentCommitId, putFiles, commitMessage: messages[i] };
    parentCommitId = (await aws.send(codeCommit, new CreateCommitCommand({ ...request, authorName: 'crowfly' })))
      .commitId;
  }
});

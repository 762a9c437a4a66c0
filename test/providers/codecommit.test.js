import { CodeCommit } from '@aws-sdk/client-codecommit';
import { S3 } from '@aws-sdk/client-s3';
import { expect, test } from 'vitest';
import { uniqueName } from '../support/aws.js';
import { refuse } from '../support/sandbox.js';
import { useSubjects } from './subject.js';
import { uploadZips } from './zips.js';

const { sandbox, subject, staging, callsOf } = useSubjects();
const TYPE = 'AWS::CodeCommit::Repository';

test('code that needs several commits is taken up where it stopped, with its modes', async () => {
  const files = Object.fromEntries(Array.from({ length: 205 }, (_, i) => [`src/${i}.txt`, `file ${i}`]));
  const special = { 'run.sh': { text: 'true', mode: 0o100755 }, link: { text: 'run.sh', mode: 0o120777 } };
  const Bucket = await uploadZips(sandbox, { 'code.zip': { ...files, ...special } });
  const repositories = await subject(TYPE);
  const repositoryName = uniqueName('large');
  const empty = await repositories.make({ RepositoryName: repositoryName });
  const fill = () => repositories.update(empty, { ...empty.properties, Code: { S3: { Bucket, Key: 'code.zip' } } });

  staging('CreateCommit', [(_, forward) => forward(), (call) => refuse(call, { code: 'AccessDeniedException' })]);
  await expect(fill()).rejects.toMatchObject({ code: 'access-denied' });
  expect((await callsOf(fill)).filter((name) => name === 'CreateCommit')).toHaveLength(2);
  expect(await callsOf(fill)).not.toContain('CreateCommit');

  const read = async (filePath) => {
    const file = await sandbox.client(CodeCommit).getFile({ repositoryName, filePath, commitSpecifier: 'main' });
    return `${file.fileMode} ${Buffer.from(file.fileContent).toString()}`;
  };
  expect(await Promise.all(['src/0.txt', 'src/100.txt', 'run.sh', 'link'].map(read))).toEqual([
    'NORMAL file 0',
    'NORMAL file 100',
    'EXECUTABLE true',
    'SYMLINK run.sh',
  ]);
});

test('a file that is no zip is named', async () => {
  const Bucket = await uploadZips(sandbox, {});
  await sandbox.client(S3).putObject({ Bucket, Key: 'code.tar', Body: 'text' });
  const made = (await subject(TYPE)).make({
    RepositoryName: uniqueName('bad'),
    Code: { S3: { Bucket, Key: 'code.tar' } },
  });
  await expect(made).rejects.toThrow(`s3://${Bucket}/code.tar cannot be read as a zip file`);
});

test("a delete follows a renamed repository, and spares its name's new owner", async () => {
  const [repositories, client, oldName] = [await subject(TYPE), sandbox.client(CodeCommit), uniqueName('moved')];
  const ours = await repositories.make({ RepositoryName: oldName });
  await client.updateRepositoryName({ oldName, newName: `${oldName}-2` });
  await client.createRepository({ repositoryName: oldName });
  await repositories.delete(ours);
  const names = (await client.listRepositories({})).repositories.map(({ repositoryName }) => repositoryName);
  expect(names.filter((name) => name.startsWith(oldName))).toEqual([oldName]);
});

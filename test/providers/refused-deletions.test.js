// What stands in the way of a deletion is either cleared or explained.
import { ECR } from '@aws-sdk/client-ecr';
import { IAM } from '@aws-sdk/client-iam';
import { expect, test } from 'vitest';
import { problemsOf } from '../../src/core/errors.ts';
import { useSubjects } from './subject.js';

const { sandbox, subject, editing } = useSubjects();

test('a repository keeps its images unless EmptyOnDelete is set', async () => {
  const repositories = await subject('AWS::ECR::Repository');
  const made = await repositories.make({ EmptyOnDelete: false });
  const manifest = { schemaVersion: 2, mediaType: 'application/vnd.docker.distribution.manifest.v2+json', layers: [] };
  await sandbox
    .client(ECR)
    .putImage({ repositoryName: made.id, imageTag: 'v1', imageManifest: JSON.stringify(manifest) });
  expect(await repositories.delete(made).catch(problemsOf)).toMatchObject([{ code: 'repository-not-empty' }]);
  expect((await sandbox.client(ECR).listImages({ repositoryName: made.id })).imageIds).toHaveLength(1);
});

test('a user and a group go despite the keys, password and members that they were given since', async () => {
  const [iam, users, groups] = [sandbox.client(IAM), await subject('AWS::IAM::User'), await subject('AWS::IAM::Group')];
  const [user, first, second] = [await users.make({}), await groups.make({}), await groups.make({})];
  await iam.createAccessKey({ UserName: user.id });
  await iam.createLoginProfile({ UserName: user.id, Password: 'chosen-later' });
  for (const { id: GroupName } of [first, second]) await iam.addUserToGroup({ GroupName, UserName: user.id });
  await groups.delete(first);
  await users.delete(user);
  expect([await users.list(), await groups.list()]).toEqual([[], [second.id]]);
});

test('a service that will not give up its role says what uses it', async () => {
  const roles = await subject('AWS::IAM::ServiceLinkedRole');
  const role = await roles.make({ AWSServiceName: 'autoscaling.amazonaws.com' });
  const Reason = { Reason: 'In use', RoleUsageList: [{ Region: 'us-east-1', Resources: ['arn:of:a:group'] }] };
  editing('GetServiceLinkedRoleDeletionStatus', (task) => Object.assign(task, { Status: 'FAILED', Reason }));
  expect(await roles.delete(role).catch(problemsOf)).toMatchObject([
    { code: 'role-in-use', detail: 'In use\narn:of:a:group' },
  ]);
});

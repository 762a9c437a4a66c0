// The statuses that domains, directories and file systems pass through on AWS, which the sandbox skips.
import { EC2 } from '@aws-sdk/client-ec2';
import { expect, test } from 'vitest';
import { useSubjects } from './subject.js';

const { sandbox, subject, editing, callsOf } = useSubjects();

test('a domain is ready once it has an endpoint, and a change that fails validation is reported', async () => {
  const domains = await subject('AWS::Elasticsearch::Domain');
  editing('DescribeElasticsearchDomain', ({ DomainStatus }) => delete DomainStatus.Endpoint);
  let domain;
  const calls = await callsOf(async () => (domain = await domains.make({})));
  expect(calls.filter((name) => name === 'DescribeElasticsearchDomain')).toHaveLength(2);

  const stopped = {
    Processing: true,
    ChangeProgressDetails: { ConfigChangeStatus: 'ValidationFailed', Message: 'No room' },
  };
  editing(
    'DescribeElasticsearchDomain',
    () => {},
    ({ DomainStatus }) => Object.assign(DomainStatus, stopped),
  );
  await expect(domains.update(domain, { EBSOptions: { VolumeSize: 20 } })).rejects.toMatchObject({
    problems: [{ summary: expect.stringContaining('ValidationFailed'), detail: 'No room' }],
  });
});

test.each([
  [{ EncryptionAtRestOptions: { Enabled: true } }, {}, 'EncryptionAtRestOptions cannot be turned off'],
  [
    { EncryptionAtRestOptions: { Enabled: true } },
    { EncryptionAtRestOptions: { Enabled: true, KmsKeyId: 'k' } },
    'KMS key',
  ],
  [{}, { VPCOptions: { SubnetIds: ['subnet-1'] } }, 'enter or leave a VPC'],
  [{ ElasticsearchVersion: '7.9' }, { ElasticsearchVersion: '7.10' }, 'EnableVersionUpgrade'],
])('a domain asks to be replaced, having changed nothing: %j to %j', async (before, after, reason) => {
  const domains = await subject('AWS::Elasticsearch::Domain');
  const domain = await domains.make(before);
  const update = () => domains.update(domain, { ...after, Tags: [{ Key: 'a', Value: 'b' }] });
  expect(await callsOf(() => expect(update()).rejects.toThrow(reason))).toEqual(['DescribeElasticsearchDomain']);
});

test('a directory that fails gives its reason', async () => {
  const { Subnets } = await sandbox.client(EC2).describeSubnets({});
  const VpcSettings = { VpcId: Subnets[0].VpcId, SubnetIds: Subnets.slice(0, 2).map(({ SubnetId }) => SubnetId) };
  const stage = (state) => (output) => Object.assign(output.DirectoryDescriptions[0], state);
  editing(
    'DescribeDirectories',
    stage({ Stage: 'Creating' }),
    stage({ Stage: 'Failed', StageReason: 'No free address' }),
  );
  const directories = await subject('AWS::DirectoryService::MicrosoftAD');
  await expect(
    directories.make({ Name: 'corp.example.com', Password: 'Correct-Horse-7', VpcSettings }),
  ).rejects.toMatchObject({
    problems: [{ summary: expect.stringContaining('is Failed'), detail: 'No free address' }],
  });
});

test('a file system waits for its own change alone, reports its failure, and does not shrink', async () => {
  const fileSystems = await subject('AWS::FSx::FileSystem');
  const sized = (StorageCapacity) => ({ FileSystemType: 'LUSTRE', SubnetIds: ['subnet-01234567'], StorageCapacity });
  const action = (AdministrativeActionType, Status, second) => ({
    AdministrativeActionType,
    Status,
    RequestTime: new Date(second * 1000),
    FailureDetails: { Message: `failure ${second}` },
  });
  const showing =
    (...actions) =>
    (output) =>
      (output.FileSystems[0].AdministrativeActions = actions);
  const old = action('FILE_SYSTEM_UPDATE', 'FAILED', 1);
  const small = await fileSystems.make(sized(1200));

  const optimizing = [
    action('FILE_SYSTEM_UPDATE', 'UPDATED_OPTIMIZING', 2),
    action('STORAGE_OPTIMIZATION', 'IN_PROGRESS', 2),
  ];
  editing('DescribeFileSystems', showing(old), showing(old, ...optimizing));
  const large = await fileSystems.update(small, sized(2400));

  const ours = (Status) => showing(old, action('FILE_SYSTEM_UPDATE', Status, 3));
  editing('DescribeFileSystems', showing(old), ours('IN_PROGRESS'), ours('FAILED'));
  await expect(fileSystems.update(large, sized(4800))).rejects.toMatchObject({ problems: [{ detail: 'failure 3' }] });
  await expect(fileSystems.update(large, sized(1200))).rejects.toThrow('cannot shrink');
});

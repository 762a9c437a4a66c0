import { CodeBuild } from '@aws-sdk/client-codebuild';
import { ACCOUNT, tags, uniqueName } from '../../support/aws.js';

const role = (n) => `arn:aws:iam::${ACCOUNT}:role/build-${n}`;
const Environment = {
  Type: 'LINUX_CONTAINER',
  Image: 'aws/codebuild/standard:7.0',
  ComputeType: 'BUILD_GENERAL1_SMALL',
};
const PLAIN = {
  ServiceRole: role(1),
  Environment,
  Artifacts: { Type: 'CODEPIPELINE' },
  Source: { Type: 'CODEPIPELINE' },
};

function configured(n, { repository, event, Visibility }) {
  const location = `https://github.com/example/${repository}.git`;
  return {
    properties: {
      ServiceRole: role(n),
      Description: `build ${n}`,
      Environment: { ...Environment, EnvironmentVariables: [{ Name: 'Stage', Value: `s${n}` }] },
      Source: { Type: 'GITHUB', Location: location, BuildSpec: `spec-${n}.yml` },
      SourceVersion: `v${n}`,
      SecondarySources: [{ Type: 'S3', Location: `files/${n}.zip`, SourceIdentifier: 'files' }],
      SecondarySourceVersions: [{ SourceIdentifier: 'files', SourceVersion: `v${n}` }],
      Artifacts: { Type: 'S3', Location: `out-${n}` },
      SecondaryArtifacts: [{ Type: 'S3', Location: `reports-${n}`, ArtifactIdentifier: 'reports' }],
      Cache: { Type: 'S3', Location: `cache/${n}` },
      EncryptionKey: `alias/build-${n}`,
      LogsConfig: { CloudWatchLogs: { Status: 'ENABLED', GroupName: `builds-${n}` }, S3Logs: { Status: 'DISABLED' } },
      VpcConfig: { VpcId: `vpc-${n}`, Subnets: ['subnet-1'], SecurityGroupIds: ['sg-1'] },
      FileSystemLocations: [{ Type: 'EFS', Identifier: 'data', Location: 'fs-1.efs:/', MountPoint: `/data${n}` }],
      BuildBatchConfig: { ServiceRole: role(n), TimeoutInMins: 30 },
      BadgeEnabled: n > 1,
      AutoRetryLimit: n,
      ConcurrentBuildLimit: n,
      TimeoutInMinutes: 10 * n,
      QueuedTimeoutInMinutes: 20 * n,
      Visibility,
      ResourceAccessRole: role(n),
      Triggers: { Webhook: true, FilterGroups: [[{ Type: 'EVENT', Pattern: event }]] },
      Tags: tags({ [`key${n}`]: 'value' }),
    },
    live: {
      source: { location, buildspec: `spec-${n}.yml` },
      environment: { environmentVariables: [{ name: 'Stage', value: `s${n}` }] },
      logsConfig: { cloudWatchLogs: { groupName: `builds-${n}` }, s3Logs: { status: 'DISABLED' } },
      badge: { badgeEnabled: n > 1 },
      timeoutInMinutes: 10 * n,
      projectVisibility: Visibility,
      webhook: { filterGroups: [[{ type: 'EVENT', pattern: event }]] },
      tags: [{ key: `key${n}`, value: 'value' }],
    },
  };
}

export const rows = [
  {
    type: 'AWS::CodeBuild::Project',
    async observe(sandbox, { id }) {
      const [project] = (await sandbox.client(CodeBuild).batchGetProjects({ names: [id] })).projects;
      return (
        project && {
          webhook: null,
          ...project,
          vpc: project.vpcConfig?.vpcId ?? null,
          batchRole: project.buildBatchConfig?.serviceRole ?? null,
        }
      );
    },
    steps: () => [
      configured(1, { repository: 'shop', event: 'PUSH', Visibility: 'PRIVATE' }),
      configured(2, { repository: 'shop', event: 'PULL_REQUEST_CREATED', Visibility: 'PUBLIC_READ' }),
      configured(3, { repository: 'store', event: 'PULL_REQUEST_CREATED', Visibility: 'PUBLIC_READ' }),
      {
        properties: PLAIN,
        live: {
          badge: { badgeEnabled: false },
          encryptionKey: 'alias/aws/s3',
          projectVisibility: 'PRIVATE',
          sourceVersion: '',
          secondarySources: [],
          secondaryArtifacts: [],
          fileSystemLocations: [],
          tags: [],
          webhook: null,
          vpc: null,
          batchRole: null,
          // CloudFormation keeps these too.
          description: 'build 3',
          timeoutInMinutes: 30,
        },
        updateOnly: true,
      },
    ],
    replacement: () => ({ ...PLAIN, Name: uniqueName('named') }),
  },
];

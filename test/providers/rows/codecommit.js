import { CodeCommit } from '@aws-sdk/client-codecommit';
import { ACCOUNT, ifExists, tags, uniqueName } from '../../support/aws.js';
import { uploadZips } from '../zips.js';

function configured(n, RepositoryName, Bucket, tagged) {
  const DestinationArn = `arn:aws:sns:us-east-1:${ACCOUNT}:pushes-${n}`;
  return {
    properties: {
      RepositoryName,
      RepositoryDescription: `code ${n}`,
      KmsKeyId: `alias/code-${n}`,
      Triggers: [{ Name: 'notify', Events: ['all'], DestinationArn }],
      Code: { S3: { Bucket, Key: `v${n}.zip` }, BranchName: 'trunk' },
      Tags: tagged,
    },
    live: {
      repositoryName: RepositoryName,
      description: `code ${n}`,
      kmsKeyId: `alias/code-${n}`,
      triggers: [{ destinationArn: DestinationArn, branches: [] }],
      defaultBranch: 'trunk',
      readme: 'first',
      tags: tagged,
    },
    unread: ['Code'],
  };
}

export const rows = [
  {
    type: 'AWS::CodeCommit::Repository',
    given: async (sandbox) => ({
      name: uniqueName('code'),
      Bucket: await uploadZips(sandbox, { 'v1.zip': { 'README.md': 'first' }, 'v2.zip': { 'README.md': 'second' } }),
    }),
    async observe(sandbox, { attributes: { Name: repositoryName, Arn: resourceArn } }) {
      const client = sandbox.client(CodeCommit);
      const live = (await ifExists(client.getRepository({ repositoryName })))?.repositoryMetadata;
      if (!live) return undefined;
      const readme = await ifExists(client.getFile({ repositoryName, filePath: 'README.md' }));
      return {
        ...live,
        description: live.repositoryDescription ?? null,
        readme: readme && Buffer.from(readme.fileContent).toString(),
        triggers: (await client.getRepositoryTriggers({ repositoryName })).triggers,
        tags: tags((await client.listTagsForResource({ resourceArn })).tags),
      };
    },
    steps: ({ name, Bucket }) => [
      configured(1, name, Bucket, tags({ a: '1', b: '2' })),
      // The code stays as it was first committed.
      { ...configured(2, `${name}-renamed`, Bucket, tags({ a: '3' })), updateOnly: true },
      {
        properties: { RepositoryName: name },
        live: { description: null, kmsKeyId: 'alias/aws/codecommit', triggers: [], tags: [] },
      },
    ],
  },
];

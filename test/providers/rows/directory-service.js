import { DirectoryService } from '@aws-sdk/client-directory-service';
import { EC2 } from '@aws-sdk/client-ec2';
import { expect } from 'vitest';
import { ifExists } from '../../support/aws.js';

async function givenSubnets(sandbox) {
  const ec2 = sandbox.client(EC2);
  const { VpcId } = (await ec2.createVpc({ CidrBlock: '10.0.0.0/16' })).Vpc;
  const subnet = async (zone, n) =>
    (await ec2.createSubnet({ VpcId, AvailabilityZone: `us-east-1${zone}`, CidrBlock: `10.0.${n}.0/24` })).Subnet
      .SubnetId;
  return { VpcId, a: await subnet('a', 1), b: await subnet('b', 2) };
}

const directory = ({ VpcId, a, b }, more) => ({
  Name: 'corp.example.com',
  Password: 'Correct-Horse-7',
  VpcSettings: { VpcId, SubnetIds: [a, b] },
  ...more,
});

export const rows = [
  {
    type: 'AWS::DirectoryService::MicrosoftAD',
    given: givenSubnets,
    observe: async (sandbox, { id }) =>
      (await ifExists(sandbox.client(DirectoryService).describeDirectories({ DirectoryIds: [id] })))
        ?.DirectoryDescriptions[0],
    steps: (given) =>
      [{ EnableSso: false }, { EnableSso: true }, {}].map((sso) => ({
        properties: directory(given, { ShortName: 'CORP', Edition: 'Standard', CreateAlias: true, ...sso }),
        live: {
          Edition: 'Standard',
          Alias: expect.stringMatching(/^contract-subject-\w{12}$/),
          SsoEnabled: sso.EnableSso ?? false,
        },
        unread: ['Password'],
      })),
    replacement: (given) => directory(given, { Name: 'other.example.com' }),
    cannot: { 'change CreateAlias': 'it replaces the directory', 'remove CreateAlias': 'it replaces the directory' },
  },
];

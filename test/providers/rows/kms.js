import { KMS } from '@aws-sdk/client-kms';
import { ACCOUNT, policy, tags, uniqueName } from '../../support/aws.js';

const keyPolicy = (Sid) =>
  policy({ Sid, Principal: { AWS: `arn:aws:iam::${ACCOUNT}:root` }, Action: 'kms:*', Resource: '*' });

async function observeKey(sandbox, { id: KeyId }) {
  const kms = sandbox.client(KMS);
  const { KeyMetadata } = await kms.describeKey({ KeyId });
  if (KeyMetadata.KeyState === 'PendingDeletion') return undefined;
  const rotation = await kms.getKeyRotationStatus({ KeyId });
  const { Policy } = await kms.getKeyPolicy({ KeyId, PolicyName: 'default' });
  const { Tags } = await kms.listResourceTags({ KeyId });
  return {
    ...KeyMetadata,
    rotation: rotation.KeyRotationEnabled && rotation.RotationPeriodInDays,
    statement: JSON.parse(Policy).Statement[0].Sid,
    tags: Tags.filter(({ TagKey }) => !TagKey.startsWith('crowfly:')).map(({ TagKey, TagValue }) => [TagKey, TagValue]),
  };
}

const configured = ({ Description, Enabled, days, Sid, tagged }) => ({
  properties: {
    Description,
    Enabled,
    EnableKeyRotation: days !== false,
    ...(days && { RotationPeriodInDays: days }),
    KeyPolicy: keyPolicy(Sid),
    Tags: tags(tagged),
  },
  live: { Description, Enabled, rotation: days, statement: Sid, tags: Object.entries(tagged) },
});

const signing = { KeySpec: 'ECC_NIST_P256', KeyUsage: 'SIGN_VERIFY', MultiRegion: true, Origin: 'AWS_KMS' };

export const rows = [
  {
    type: 'AWS::KMS::Key',
    title: 'symmetric',
    observe: observeKey,
    steps: () => [
      configured({ Description: 'one', Enabled: true, days: 100, Sid: 'One', tagged: { team: 'red', stage: 'test' } }),
      configured({ Description: 'two', Enabled: false, days: 200, Sid: 'Two', tagged: { team: 'blue' } }),
      configured({ Description: 'two', Enabled: true, days: false, Sid: 'Two', tagged: { team: 'blue' } }),
      configured({ Description: 'two', Enabled: false, days: 200, Sid: 'Two', tagged: { team: 'blue' } }),
      {
        properties: { EnableKeyRotation: true },
        live: { Description: '', Enabled: true, rotation: 365, statement: 'Enable IAM User Permissions', tags: [] },
      },
      { properties: {}, live: { rotation: false, KeySpec: 'SYMMETRIC_DEFAULT', KeyUsage: 'ENCRYPT_DECRYPT' } },
    ],
  },
  {
    type: 'AWS::KMS::Key',
    title: 'asymmetric',
    observe: observeKey,
    steps: () => [
      { properties: { ...signing, EnableKeyRotation: false }, live: signing },
      { properties: signing, live: signing },
    ],
  },
  {
    type: 'AWS::KMS::Alias',
    async given(sandbox) {
      const create = async () => (await sandbox.client(KMS).createKey({})).KeyMetadata;
      const [first, second] = [await create(), await create()];
      return { name: uniqueName('alias/files'), first: first.KeyId, second: second.KeyId, secondArn: second.Arn };
    },
    async observe(sandbox, { id }) {
      const { Aliases } = await sandbox.client(KMS).listAliases({ Limit: 100 });
      return Aliases.find(({ AliasName }) => AliasName === id);
    },
    steps: ({ name, first, second, secondArn }) => [
      { properties: { AliasName: name, TargetKeyId: first }, live: { TargetKeyId: first } },
      { properties: { AliasName: name, TargetKeyId: secondArn }, live: { TargetKeyId: second } },
    ],
    replacement: ({ first }) => ({ AliasName: uniqueName('alias/renamed'), TargetKeyId: first }),
  },
];

import {
  type BucketLocationConstraint,
  CreateBucketCommand,
  DeleteBucketCommand,
  HeadBucketCommand,
} from '@aws-sdk/client-s3';
import { AwsError, tolerating } from '../../aws/aws-error.ts';
import { s3 } from '../../aws/services/s3.ts';
import { allFinished } from '../../core/collections.ts';
import type { Environment } from '../../core/environment.ts';
import { CrowflyError } from '../../core/errors.ts';
import type { Bucket, BucketAttribute } from '../../schema/generated/aws-s3.ts';
import { defineProvider } from '../define.ts';
import { explaining } from '../parts/refusals.ts';
import type { Context, Physical } from '../provider.ts';
import { addressOf, bucketNames } from './buckets.ts';
import { READING } from './reading.ts';
import { SETTINGS } from './settings/index.ts';

/** The oldest regions join their name to `s3-website` with a dash; the others, with a dot. */
const DASHED_WEBSITES: readonly string[] = [
  'ap-northeast-1',
  'ap-southeast-1',
  'ap-southeast-2',
  'eu-west-1',
  'sa-east-1',
  'us-east-1',
  'us-gov-west-1',
  'us-west-1',
  'us-west-2',
];

function identify({ partition, region, urlSuffix }: Environment, name: string): Physical<BucketAttribute> {
  const website = `s3-website${DASHED_WEBSITES.includes(region) ? '-' : '.'}${region}`;
  return {
    id: name,
    ref: name,
    attributes: {
      Arn: `arn:${partition}:s3:::${name}`,
      DomainName: `${name}.s3.${urlSuffix}`,
      DualStackDomainName: `${name}.s3.dualstack.${region}.${urlSuffix}`,
      RegionalDomainName: `${name}.s3.${region}.${urlSuffix}`,
      WebsiteURL: `http://${name}.${website}.${urlSuffix}`,
    },
  };
}

/** `forbidden`: another account's, or closed to this identity. S3 does not say which. */
async function locate(id: string, context: Context): Promise<'here' | 'elsewhere' | 'forbidden' | 'nowhere'> {
  const { aws } = context;
  try {
    const found = await aws.sendIfExists(s3, new HeadBucketCommand(addressOf({ ...context, id })));
    if (!found) return 'nowhere';
    return (found.BucketRegion ?? aws.region) === aws.region ? 'here' : 'elsewhere';
  } catch (error) {
    // The answer to a HEAD request has no body, and so no error code.
    if (!(error instanceof AwsError) || error.kind !== 'refused') throw error;
    if (error.status === 301 || (error.headers['x-amz-bucket-region'] ?? aws.region) !== aws.region) return 'elsewhere';
    if (error.status === 403) return 'forbidden';
    throw error;
  }
}

export const bucket = defineProvider<Bucket, BucketAttribute>({
  type: 'AWS::S3::Bucket',
  identity: {
    by: 'name',
    property: 'BucketName',
    generated: { maxLength: 63, lowerCase: true, unless: ['BucketNamePrefix'] },
  },
  ref: 'accepted',
  attributes: {
    Arn: { from: 'accepted' },
    DomainName: { from: 'accepted' },
    DualStackDomainName: { from: 'accepted' },
    RegionalDomainName: { from: 'accepted' },
    WebsiteURL: { from: 'accepted' },
    'MetadataConfiguration.AnnotationTableConfiguration.TableArn': 'cloud-control',
    'MetadataConfiguration.AnnotationTableConfiguration.TableName': 'cloud-control',
    'MetadataConfiguration.Destination': 'cloud-control',
    'MetadataConfiguration.InventoryTableConfiguration.TableArn': 'cloud-control',
    'MetadataConfiguration.InventoryTableConfiguration.TableName': 'cloud-control',
    'MetadataConfiguration.JournalTableConfiguration.TableArn': 'cloud-control',
    'MetadataConfiguration.JournalTableConfiguration.TableName': 'cloud-control',
    'MetadataTableConfiguration.S3TablesDestination.TableArn': 'cloud-control',
    'MetadataTableConfiguration.S3TablesDestination.TableNamespace': 'cloud-control',
  },
  // With ABAC on, a bucket can be tagged only through another service, S3 Control.
  viaCloudControl: [
    'AbacStatus',
    'BucketNamePrefix',
    'BucketNamespace',
    'MetadataConfiguration',
    'MetadataTableConfiguration',
  ],
  updatable: ['ObjectLockEnabled'],
  reading: READING,
  createdWith: ['BucketName', 'ObjectLockEnabled'],
  facets: SETTINGS,

  async create({ aws, environment, name, properties }) {
    const LocationConstraint = aws.region as BucketLocationConstraint;
    const command = new CreateBucketCommand({
      Bucket: name,
      // us-east-1 refuses to be named, and every other region must be.
      CreateBucketConfiguration: aws.region === 'us-east-1' ? undefined : { LocationConstraint },
      ObjectLockEnabledForBucket: properties.ObjectLockEnabled || undefined,
    });
    await explaining(
      aws.send(s3, command),
      { code: 'BucketAlreadyExists' },
      {
        code: 'name-taken',
        summary: `bucket name "${name}" belongs to another account`,
        next: 'choose another name, or leave it out to have one generated.',
      },
    );
    return identify(environment, name);
  },

  async read(resource) {
    const { aws, environment, id } = resource;
    const place = await locate(id, resource);
    if (place === 'forbidden') {
      throw new CrowflyError({
        code: 'access-denied',
        summary: `bucket "${id}" cannot be read as a bucket of account ${environment.account}`,
        next: 'grant s3:ListBucket to the deploying identity, and check that the name has not passed to another account.',
      });
    }
    if (place !== 'here') return undefined;
    const parts = await allFinished(SETTINGS.flatMap((setting) => setting.read?.(aws, addressOf(resource)) ?? []));
    return { ...identify(environment, id), properties: Object.assign({ BucketName: id }, ...parts) as Partial<Bucket> };
  },

  find: async ({ name, ...context }) =>
    (await locate(name, context)) === 'nowhere' ? undefined : identify(context.environment, name),

  list: bucketNames,

  async delete(resource) {
    const deletion = resource.aws.sendIfExists(s3, new DeleteBucketCommand(addressOf(resource)));
    // A redirect means that this bucket is gone, and that one in another region has taken its name.
    await explaining(
      tolerating(deletion, 'PermanentRedirect'),
      { code: 'BucketNotEmpty' },
      {
        code: 'bucket-not-empty',
        summary: `bucket "${resource.id}" is not empty`,
        detail: 'Old versions and delete markers count too. crowfly never empties a bucket.',
        next: 'empty it and run the command again. To have that done for you, deploy it with autoDeleteObjects: true.',
      },
    );
  },
});

import { DeleteBucketPolicyCommand, GetBucketPolicyCommand, PutBucketPolicyCommand } from '@aws-sdk/client-s3';
import { s3 } from '../../aws/services/s3.ts';
import { allFinished } from '../../core/collections.ts';
import type { BucketPolicy, BucketPolicyAttribute } from '../../schema/generated/aws-s3.ts';
import { defineProvider } from '../define.ts';
import { facetsOf } from '../parts/facets.ts';
import { parsed, text } from '../parts/shapes.ts';
import type { Context, Physical } from '../provider.ts';
import { addressOf, bucketNames } from './buckets.ts';

const identify = (bucket: string): Physical<BucketPolicyAttribute> => ({ id: bucket, ref: bucket, attributes: {} });

async function policyOf(id: string, context: Context) {
  const found = await context.aws.sendIfExists(s3, new GetBucketPolicyCommand(addressOf({ ...context, id })));
  return parsed(found?.Policy);
}

async function put({ properties: { Bucket, PolicyDocument }, ...context }: Context & { properties: BucketPolicy }) {
  const address = addressOf({ ...context, id: Bucket });
  await context.aws.send(s3, new PutBucketPolicyCommand({ ...address, Policy: text(PolicyDocument) }));
}

export const bucketPolicy = defineProvider<BucketPolicy, BucketPolicyAttribute>({
  type: 'AWS::S3::BucketPolicy',
  identity: { by: 'place', within: ['Bucket'] },
  ref: 'ready',
  attributes: {},
  // S3 refuses a public policy until the bucket's block on public access has been lifted.
  needsReady: ['AWS::S3::Bucket'],
  createdWith: ['Bucket', 'PolicyDocument'],
  facets: [facetsOf<BucketPolicy>().together(['PolicyDocument'], put)],

  async create(creation) {
    await put(creation);
    return identify(creation.properties.Bucket);
  },

  async read({ id, ...context }) {
    const PolicyDocument = await policyOf(id, context);
    return PolicyDocument === undefined ? undefined : { ...identify(id), properties: { Bucket: id, PolicyDocument } };
  },

  find: async ({ properties: { Bucket }, ...context }) =>
    (await policyOf(Bucket, context)) === undefined ? undefined : identify(Bucket),

  async list(context) {
    const names = await bucketNames(context);
    const policies = await allFinished(names.map((name) => policyOf(name, context)));
    return names.filter((_, i) => policies[i] !== undefined);
  },

  async delete(resource) {
    await resource.aws.sendIfExists(s3, new DeleteBucketPolicyCommand(addressOf(resource)));
  },
});

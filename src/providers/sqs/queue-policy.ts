import { SetQueueAttributesCommand } from '@aws-sdk/client-sqs';
import type { Aws } from '../../aws/aws.ts';
import { sqs } from '../../aws/services/sqs.ts';
import { allFinished } from '../../core/collections.ts';
import type { QueuePolicy, QueuePolicyAttribute } from '../../schema/generated/aws-sqs.ts';
import { defineProvider } from '../define.ts';
import { attachment } from '../parts/attachment.ts';
import { parsed, text } from '../parts/shapes.ts';
import { queueAttributes, queueUrls } from './queues.ts';

const policyOf = async (aws: Aws, url: string) => parsed((await queueAttributes(aws, url))?.Policy);
const setPolicy = (QueueUrl: string, Policy: string) =>
  new SetQueueAttributesCommand({ QueueUrl, Attributes: { Policy } });

const onQueues = attachment<QueuePolicy, string>({
  where: ['Queues'],
  targets: ({ Queues = [] }) => Queues,
  claim: (url) => url,
  get: (url, { aws }) => policyOf(aws, url),
  put: (url, document, { aws }) => aws.send(sqs, setPolicy(url, text(document))),
  remove: (url, { aws }) => aws.sendIfExists(sqs, setPolicy(url, '')),
});

export const queuePolicy = defineProvider<QueuePolicy, QueuePolicyAttribute>({
  type: 'AWS::SQS::QueuePolicy',
  identity: { by: 'place', within: ['Queues'], shared: true },
  ...onQueues.provider,

  async read({ id, ref, attributes, properties, ...context }) {
    const found = await onQueues.documents(properties, context);
    const Queues = found.map(({ target }) => target);
    return found[0] && { id, ref, attributes, properties: { Queues, PolicyDocument: found[0].document } };
  },

  async list({ aws }) {
    const urls = await queueUrls(aws);
    const policies = await allFinished(urls.map((url) => policyOf(aws, url)));
    return urls.filter((_, i) => policies[i] !== undefined);
  },
});

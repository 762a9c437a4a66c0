import { CreateQueueCommand, SQSClient } from '@aws-sdk/client-sqs';
import { expect, test } from 'vitest';
import { useSandbox } from '../support/sandbox.js';

const sandbox = useSandbox();

test('URLs in replies lead back to the front', async () => {
  const { QueueUrl } = await sandbox.client(SQSClient).send(new CreateQueueCommand({ QueueName: 'jobs' }));
  expect(QueueUrl).toBe(`${sandbox.endpoint}/123456789012/jobs`);
});

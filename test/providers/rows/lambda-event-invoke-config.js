import { Lambda } from '@aws-sdk/client-lambda';
import { ACCOUNT, ifExists } from '../../support/aws.js';
import { givenFunctions } from './lambda.js';

const to = (queue) => ({ Destination: `arn:aws:sqs:us-east-1:${ACCOUNT}:${queue}` });

async function observe(sandbox, { properties: { FunctionName, Qualifier } }) {
  const live = await ifExists(sandbox.client(Lambda).getFunctionEventInvokeConfig({ FunctionName, Qualifier }));
  if (!live) return undefined;
  const { MaximumRetryAttempts = null, MaximumEventAgeInSeconds = null, DestinationConfig } = live;
  const queues = [DestinationConfig.OnSuccess, DestinationConfig.OnFailure].map(
    ({ Destination }) => Destination?.split(':').at(-1) ?? null,
  );
  return { retries: MaximumRetryAttempts, age: MaximumEventAgeInSeconds, queues };
}

export const rows = [
  {
    type: 'AWS::Lambda::EventInvokeConfig',
    async given(sandbox) {
      const given = await givenFunctions(sandbox);
      await sandbox.client(Lambda).publishVersion({ FunctionName: given.first });
      return given;
    },
    observe,
    steps({ firstArn }) {
      const address = { FunctionName: firstArn, Qualifier: '$LATEST' };
      const configured = (retries, age, DestinationConfig, queues) => ({
        properties: { ...address, MaximumRetryAttempts: retries, MaximumEventAgeInSeconds: age, DestinationConfig },
        live: { retries, age, queues },
      });
      return [
        configured(1, 60, { OnSuccess: to('done'), OnFailure: to('failed') }, ['done', 'failed']),
        configured(0, 120, { OnFailure: to('dead') }, [null, 'dead']),
        { properties: address, live: { retries: null, age: null, queues: [null, null] } },
      ];
    },
    replacement: ({ first }) => ({ FunctionName: first, Qualifier: '1', MaximumRetryAttempts: 1 }),
  },
];

import type { FunctionConfiguration } from '@aws-sdk/client-lambda';
import { chunks } from '../../../../core/collections.ts';
import type { InvocationResult } from '../../../../local/definition.ts';
import { type GapCall, unlessRefused } from '../../gap.ts';

const TAIL_BYTES = 4096;
const EVENTS_PER_CALL = 1000;

export const logGroupOf = ({ LoggingConfig, FunctionName }: FunctionConfiguration) =>
  LoggingConfig?.LogGroup ?? `/aws/lambda/${FunctionName}`;

export const tailOf = ({ log }: InvocationResult) =>
  Buffer.from(`${log.join('\n')}\n`)
    .subarray(-TAIL_BYTES)
    .toString('base64');

/** As Lambda does, this makes the log group if there is none. */
export async function storeLog(sandbox: GapCall['sandbox'], logGroupName: string, result: InvocationResult) {
  const stream = { logGroupName, logStreamName: result.logStream };
  const create = (operation: string, input: object) =>
    unlessRefused(sandbox(operation, input, 'logs'), 'ResourceAlreadyExistsException');
  await create('CreateLogGroup', { logGroupName });
  await create('CreateLogStream', stream);
  const events = result.log.map((line) => ({ timestamp: Date.now(), message: `${line}\n` }));
  for (const logEvents of chunks(events, EVENTS_PER_CALL)) {
    await sandbox('PutLogEvents', { ...stream, logEvents }, 'logs');
  }
}

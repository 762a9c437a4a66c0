// Most of Cloud Map's writes only start an operation, and most refusals come as its result.
import { GetOperationCommand, type Operation } from '@aws-sdk/client-servicediscovery';
import { tolerating } from '../../aws/aws-error.ts';
import type { Aws, Wait } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { cloudMap } from '../../aws/services/cloud-map.ts';
import { CrowflyError, type Problem } from '../../core/errors.ts';
import { FailedCreate } from '../failures.ts';

interface Started {
  readonly OperationId?: string;
}

export const isUnfinished = ({ Status }: Pick<Operation, 'Status'>) => Status !== 'SUCCESS' && Status !== 'FAIL';

function outcome(aws: Aws, started: Started, wait: Wait): Promise<Operation> {
  const OperationId = present(started.OperationId, "the operation's id");
  return aws.until(wait, async () => {
    const answer = await tolerating(aws.send(cloudMap, new GetOperationCommand({ OperationId })), 'OperationNotFound');
    return answer?.Operation && !isUnfinished(answer.Operation) && answer.Operation;
  });
}

const problemOf = ({ Type, ErrorCode, ErrorMessage }: Operation): Problem => ({
  code: 'aws-refused',
  summary: `Cloud Map's ${Type} failed: ${ErrorMessage} (${ErrorCode})`,
  next: 'fix the cause and run the command again.',
});

export async function finished(aws: Aws, started: Started, wait: Wait): Promise<void> {
  const operation = await outcome(aws, started, wait);
  if (operation.Status === 'FAIL') throw new CrowflyError(problemOf(operation));
}

/** For a create, which leaves nothing behind if it fails. */
export async function created(aws: Aws, started: Started, wait: Wait): Promise<Operation> {
  const operation = await outcome(aws, started, wait);
  if (operation.Status === 'FAIL') throw new FailedCreate(problemOf(operation), {});
  return operation;
}

// Has CloudFormation let go of a stack whose resources are on record. Each step can be repeated.
import { randomUUID } from 'node:crypto';
import { DeleteStackCommand, UpdateStackCommand } from '@aws-sdk/client-cloudformation';
import { AwsError, isAwsError } from '../../aws/aws-error.ts';
import type { Aws } from '../../aws/aws.ts';
import { cloudFormation } from '../../aws/services/cloudformation.ts';
import { allFinished } from '../../core/collections.ts';
import { CrowflyError } from '../../core/errors.ts';
import { keysOfBoth, own } from '../../core/json.ts';
import { ALL_CAPABILITIES, failureReasons, settledStack } from '../cloudformation/stacks.ts';
import { templateSource, uploadTemplate } from '../cloudformation/template-source.ts';
import type { OpenStack } from '../open-stack.ts';
import { type DeployedTree, physicalIdsIn, readTree, resolvedParameters, stacksIn } from './deployed-tree.ts';
import { isReadyToRetire, retainingTemplate, unretained } from './retention.ts';
import { RESUME_MIGRATION } from './unfinished.ts';

/** CloudFormation has not taken the new policies, and its stack is as it was. */
export class RetentionRefused extends CrowflyError {
  constructor({ name }: OpenStack, detail: string) {
    super({
      code: 'retention-refused',
      summary: "CloudFormation did not accept the update that retains the stack's resources",
      at: name.stack,
      detail,
      next: 'correct what it names, such as a stack policy, and run the command again. The stack is still its own.',
    });
  }
}

/** The logical ids whose resources are no longer the ones on record. */
export function changedSince({ state }: OpenStack, tree: DeployedTree): string[] {
  const [recorded, now] = [state.migration?.retiring ?? {}, physicalIdsIn(tree)];
  return keysOfBoth(recorded, now).filter((logicalId) => own(recorded, logicalId) !== own(now, logicalId));
}

async function retain(aws: Aws, stack: OpenStack, tree: DeployedTree): Promise<void> {
  const { environment, name } = stack;
  const upload = (child: DeployedTree) =>
    uploadTemplate(aws, environment, retainingTemplate(child, environment), name.stack);
  await allFinished(stacksIn(tree).slice(1).map(upload));
  const pinned = resolvedParameters(tree);
  const update = new UpdateStackCommand({
    StackName: tree.id,
    ...(await templateSource(aws, environment, retainingTemplate(tree, environment), name.stack)),
    Parameters: tree.stack.Parameters?.filter((parameter) => !pinned.includes(parameter)).map(({ ParameterKey }) => ({
      ParameterKey,
      UsePreviousValue: true,
    })),
    Capabilities: ALL_CAPABILITIES,
    ClientRequestToken: randomUUID(),
  });
  await aws.send(cloudFormation, update).catch((error: unknown) => {
    // Either may answer a repeat of a call whose reply was lost. The stack's own state tells what happened.
    if (
      isAwsError(error, 'TokenAlreadyExistsException') ||
      isAwsError(error, 'ValidationError', /IN_PROGRESS|No updates/)
    )
      return;
    throw error instanceof AwsError && error.kind === 'refused' ? new RetentionRefused(stack, error.message) : error;
  });
  const status = (await settledStack(aws, tree.id))?.StackStatus;
  if (status && /ROLLBACK|FAILED/.test(status)) throw new RetentionRefused(stack, await failureReasons(aws, tree.id));
}

function confirmRetention(stack: OpenStack, tree: DeployedTree): void {
  const [exposed, changed] = [unretained(tree), changedSince(stack, tree)];
  if (exposed.length + changed.length === 0) return;
  throw new CrowflyError({
    code: 'retention-unconfirmed',
    summary: "CloudFormation's stack is not as it must be for its deletion, and has not been deleted",
    at: stack.name.stack,
    detail: [...exposed.map((id) => `${id} would be deleted.`), ...changed.map((id) => `${id} has changed.`)].join(
      '\n',
    ),
    next: RESUME_MIGRATION,
  });
}

/** The lease must be held. `tree` is undefined if the stack is gone already. */
export async function retire(
  aws: Aws,
  stack: OpenStack,
  tree: DeployedTree | undefined,
  tell: (message: string) => void,
) {
  const { state, journal, name } = stack;
  if (tree && !isReadyToRetire(tree)) {
    tell("Setting every resource of CloudFormation's stack to be retained");
    await retain(aws, stack, tree);
  }
  const deployed = await settledStack(aws, state.stackId);
  if (deployed) {
    confirmRetention(stack, await readTree(aws, deployed));
    tell("Deleting CloudFormation's stack, which now retains every resource");
    await aws.send(cloudFormation, new DeleteStackCommand({ StackName: state.stackId }));
    if (await settledStack(aws, state.stackId)) {
      const summary = 'CloudFormation did not delete its stack';
      const detail = await failureReasons(aws, state.stackId);
      throw new CrowflyError({ code: 'retirement-failed', summary, at: name.stack, detail, next: RESUME_MIGRATION });
    }
  }
  state.migration = { nestedStackIds: state.migration?.nestedStackIds ?? {} };
  await journal.durable();
}

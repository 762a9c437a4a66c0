import { randomUUID } from 'node:crypto';
import type * as Api from '@aws-sdk/client-cloudformation';
import { arnOf } from '../../core/environment.ts';
import { messageOf } from '../../core/errors.ts';
import { ServiceError } from '../gaps/gap.ts';
import { define, hasTransforms, transform } from './definition.ts';
import { changesNothing, changesOf } from './evaluation.ts';
import { checkImport, findImports, refuseIfHeld } from './imports.ts';
import { launch, SHORTEST_STEP } from './operation.ts';
import {
  type ChangeSet,
  type Context,
  findStack,
  invalid,
  liveStacks,
  mustFindStack,
  refuseUnlessUpdatable,
  Stack,
} from './stack.ts';
import { maskedParameters, readSubmission } from './submission.ts';

type Address = Pick<Api.DescribeChangeSetInput, 'StackName' | 'ChangeSetName'>;

const NO_CHANGES =
  "The submitted information didn't contain changes. Submit different information to create a change set.";

function lookUp(context: Context, { StackName, ChangeSetName }: Address) {
  const named = findStack(context, StackName);
  return liveStacks(context)
    .flatMap((stack) => stack.changeSets.map((changeSet) => ({ stack, changeSet })))
    .find(
      ({ stack, changeSet }) =>
        changeSet.id === ChangeSetName || (stack === named && changeSet.input.ChangeSetName === ChangeSetName),
    );
}

export function findChangeSet(context: Context, address: Address) {
  const found = lookUp(context, address);
  if (found) return found;
  if (!address.ChangeSetName?.startsWith('arn:') && !findStack(context, address.StackName))
    throw invalid(`Stack [${address.StackName}] does not exist`);
  throw new ServiceError({
    status: 404,
    code: 'ChangeSetNotFound',
    message: `ChangeSet [${address.ChangeSetName}] does not exist`,
  });
}

function stackFor(context: Context, { StackName = '', ChangeSetType = 'UPDATE' }: Api.CreateChangeSetInput): Stack {
  const stack = findStack(context, StackName);
  if (!stack || stack.status === 'REVIEW_IN_PROGRESS') {
    if (ChangeSetType === 'UPDATE') throw invalid(`Stack [${StackName}] does not exist`);
    return stack ?? new Stack(StackName, context.environment);
  }
  if (ChangeSetType === 'CREATE')
    throw invalid(`Stack [${StackName}] already exists and cannot be created again with the changeSet.`);
  refuseUnlessUpdatable(stack);
  return stack;
}

/** Throws what AWS refuses outright, and notes what it shows as a failed change set. */
async function prepare(context: Context, stack: Stack, changeSet: ChangeSet): Promise<void> {
  const { input, submission } = changeSet;
  const fail = (error: unknown) => void (changeSet.failure = messageOf(error));
  changeSet.processed = await transform(context, submission);
  const definition = (changeSet.definition = await define(context, stack, submission, changeSet.processed));
  if (input.ChangeSetType !== 'IMPORT') {
    changeSet.changes = await changesOf(context, stack, definition);
    if (await changesNothing(context, stack, definition)) fail(NO_CHANGES);
    return;
  }
  await checkImport(context, stack, definition, input);
  changeSet.imported = (await findImports(context, stack, definition, input.ResourcesToImport ?? []).catch(fail)) ?? [];
  changeSet.changes = changeSet.imported.map(({ logicalId, type, ref }) => ({
    Action: 'Import',
    LogicalResourceId: logicalId,
    ResourceType: type,
    PhysicalResourceId: ref,
  }));
}

function summaryOf(stack: Stack, { id, input, createdAt, failure, execution }: ChangeSet): Api.ChangeSetSummary {
  const isReady = Date.now() >= createdAt.getTime() + SHORTEST_STEP;
  return {
    StackId: stack.id,
    StackName: stack.name,
    ChangeSetId: id,
    ChangeSetName: input.ChangeSetName,
    Description: input.Description,
    CreationTime: createdAt,
    Status: !isReady ? 'CREATE_IN_PROGRESS' : failure === undefined ? 'CREATE_COMPLETE' : 'FAILED',
    StatusReason: isReady ? failure : undefined,
    ExecutionStatus: isReady && failure === undefined ? execution : 'UNAVAILABLE',
  };
}

export const changeSetOperations = {
  async CreateChangeSet(context: Context, input: Api.CreateChangeSetInput): Promise<Api.CreateChangeSetOutput> {
    const createdAt = new Date();
    const earlier = lookUp(context, input);
    if (earlier && input.ClientToken && earlier.changeSet.input.ClientToken === input.ClientToken)
      return { Id: earlier.changeSet.id, StackId: earlier.stack.id };
    if (earlier)
      throw new ServiceError({
        code: 'AlreadyExistsException',
        message: `ChangeSet ${input.ChangeSetName} already exists`,
      });
    if (input.ResourcesToImport?.length && input.ChangeSetType !== 'IMPORT')
      throw invalid('ResourcesToImport can be given only with the ChangeSetType IMPORT');
    const stack = stackFor(context, input);
    const submission = await readSubmission(context, input, stack.definition);
    const id = arnOf(context.environment, 'cloudformation', `changeSet/${input.ChangeSetName}/${randomUUID()}`);
    const changeSet: ChangeSet = {
      id,
      input,
      submission,
      createdAt,
      changes: [],
      imported: [],
      execution: 'AVAILABLE',
    };
    await prepare(context, stack, changeSet).catch((error: unknown) => {
      // AWS has answered by the time that transforms run.
      if (!hasTransforms(submission)) throw error;
      changeSet.failure = messageOf(error);
    });
    if (!context.stacks.includes(stack)) {
      context.stacks.push(stack);
      stack.enter('REVIEW_IN_PROGRESS', 'User Initiated');
    }
    stack.changeSets.push(changeSet);
    return { Id: id, StackId: stack.id };
  },

  DescribeChangeSet(context: Context, input: Api.DescribeChangeSetInput): Api.DescribeChangeSetOutput {
    const { stack, changeSet } = findChangeSet(context, input);
    const { submission, changes } = changeSet;
    return {
      ...summaryOf(stack, changeSet),
      Parameters: maskedParameters(submission),
      Capabilities: [...submission.capabilities],
      Tags: [...submission.tags],
      Changes: changes.map((ResourceChange) => ({ Type: 'Resource', ResourceChange })),
    };
  },

  ListChangeSets(context: Context, { StackName }: Api.ListChangeSetsInput): Api.ListChangeSetsOutput {
    const stack = mustFindStack(context, StackName);
    return { Summaries: stack.changeSets.map((changeSet) => summaryOf(stack, changeSet)) };
  },

  DeleteChangeSet(context: Context, input: Api.DeleteChangeSetInput) {
    const { stack, changeSet } = lookUp(context, input) ?? {};
    if (changeSet?.execution === 'EXECUTE_IN_PROGRESS')
      throw new ServiceError({
        code: 'InvalidChangeSetStatus',
        message: 'Cannot delete ChangeSet in execution status EXECUTE_IN_PROGRESS',
      });
    if (stack) stack.changeSets = stack.changeSets.filter((other) => other !== changeSet);
    return {};
  },

  ExecuteChangeSet(context: Context, input: Api.ExecuteChangeSetInput) {
    const { stack, changeSet } = findChangeSet(context, input);
    if (stack.tokens.has(input.ClientRequestToken ?? '')) return {};
    const { definition, imported } = changeSet;
    const { Status, ExecutionStatus } = summaryOf(stack, changeSet);
    if (!definition || ExecutionStatus !== 'AVAILABLE') {
      const state = Status === 'CREATE_COMPLETE' ? `execution status of [${ExecutionStatus}]` : `status of [${Status}]`;
      throw new ServiceError({
        code: 'InvalidChangeSetStatus',
        message: `ChangeSet [${changeSet.id}] cannot be executed in its current ${state}`,
      });
    }
    for (const resource of imported) refuseIfHeld(context, resource);
    const {
      ChangeSetType,
      OnStackFailure = input.DisableRollback ? 'DO_NOTHING' : 'ROLLBACK',
      RoleARN,
    } = changeSet.input;
    changeSet.execution = 'EXECUTE_IN_PROGRESS';
    stack.changeSets = [changeSet];
    stack.roleArn = RoleARN ?? stack.roleArn;
    launch(context, stack, input.ClientRequestToken, async (operation) => {
      if (ChangeSetType === 'IMPORT') await operation.import(definition, imported);
      else
        await (ChangeSetType === 'CREATE'
          ? operation.create(definition, OnStackFailure)
          : operation.update(definition));
      changeSet.execution = /^(CREATE|UPDATE|IMPORT)_COMPLETE$/.test(stack.status)
        ? 'EXECUTE_COMPLETE'
        : 'EXECUTE_FAILED';
    });
    return {};
  },
};

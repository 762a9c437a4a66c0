import type * as Api from '@aws-sdk/client-cloudformation';
import { ServiceError } from '../gaps/gap.ts';
import { defineDirectly } from './definition.ts';
import { changesNothing } from './evaluation.ts';
import { launch } from './operation.ts';
import { type Context, findStack, invalid, mustFindStack, refuseUnlessUpdatable, Stack } from './stack.ts';
import { readSubmission } from './submission.ts';

export const stackWrites = {
  async CreateStack(context: Context, input: Api.CreateStackInput): Promise<Api.CreateStackOutput> {
    const {
      StackName = '',
      ClientRequestToken,
      DisableRollback,
      OnFailure = DisableRollback ? 'DO_NOTHING' : 'ROLLBACK',
    } = input;
    const existing = findStack(context, StackName);
    if (existing?.tokens.has(ClientRequestToken ?? '')) return { StackId: existing.id };
    if (existing)
      throw new ServiceError({ code: 'AlreadyExistsException', message: `Stack [${StackName}] already exists` });
    const stack = new Stack(StackName, context.environment);
    const definition = await defineDirectly(context, stack, await readSubmission(context, input));
    stack.isProtected = input.EnableTerminationProtection ?? false;
    stack.roleArn = input.RoleARN;
    context.stacks.push(stack);
    launch(context, stack, ClientRequestToken, (operation) => operation.create(definition, OnFailure));
    return { StackId: stack.id };
  },

  async UpdateStack(context: Context, input: Api.UpdateStackInput): Promise<Api.UpdateStackOutput> {
    const stack = findStack(context, input.StackName);
    if (!stack) throw invalid(`Stack [${input.StackName}] does not exist`);
    if (stack.tokens.has(input.ClientRequestToken ?? '')) return { StackId: stack.id };
    refuseUnlessUpdatable(stack);
    const definition = await defineDirectly(context, stack, await readSubmission(context, input, stack.definition));
    if (await changesNothing(context, stack, definition)) throw invalid('No updates are to be performed.');
    stack.roleArn = input.RoleARN ?? stack.roleArn;
    launch(context, stack, input.ClientRequestToken, (operation) => operation.update(definition));
    return { StackId: stack.id };
  },

  DeleteStack(context: Context, { StackName, RetainResources = [], ClientRequestToken }: Api.DeleteStackInput) {
    const stack = findStack(context, StackName);
    if (!stack || stack.deletedAt || stack.status === 'DELETE_IN_PROGRESS') return {};
    const refusal = (why: string) => invalid(`Stack [${stack.name}] cannot be deleted while ${why}`);
    if (stack.root.isProtected) throw refusal('TerminationProtection is enabled');
    if (stack.status.endsWith('_IN_PROGRESS') && stack.status !== 'REVIEW_IN_PROGRESS')
      throw refusal(`in status ${stack.status}`);
    if (RetainResources.length > 0 && stack.status !== 'DELETE_FAILED')
      throw invalid(
        `Invalid operation on stack [${stack.id}]. Specify which resources to retain only when the stack is in the DELETE_FAILED state.`,
      );
    launch(context, stack, ClientRequestToken, (operation) => operation.delete(RetainResources));
    return {};
  },

  UpdateTerminationProtection(context: Context, input: Api.UpdateTerminationProtectionInput) {
    const stack = mustFindStack(context, input.StackName);
    if (stack.parent)
      throw invalid(`Termination protection of the nested stack ${stack.name} is set on its root stack`);
    stack.isProtected = input.EnableTerminationProtection ?? false;
    return { StackId: stack.id };
  },
};

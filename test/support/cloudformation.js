import { setTimeout } from 'node:timers/promises';

/** The stack, once no operation is under way on it. `cloudFormation` is the SDK's `CloudFormation` client. */
export async function settledStack(cloudFormation, StackName) {
  for (;;) {
    const [stack] = (await cloudFormation.describeStacks({ StackName })).Stacks;
    if (!/(?<!REVIEW)_IN_PROGRESS$/.test(stack.StackStatus)) return stack;
    await setTimeout(30);
  }
}

/** Creates a stack, and throws the reasons unless that works. */
export async function createdStack(cloudFormation, request) {
  const { StackId } = await cloudFormation.createStack(request);
  const stack = await settledStack(cloudFormation, StackId);
  if (stack.StackStatus === 'CREATE_COMPLETE') return stack;
  const { StackEvents } = await cloudFormation.describeStackEvents({ StackName: StackId });
  throw new Error(StackEvents.flatMap(({ ResourceStatusReason }) => ResourceStatusReason ?? []).join('\n'));
}

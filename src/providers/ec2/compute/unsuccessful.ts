import { CrowflyError } from '../../../core/errors.ts';

interface BatchReply {
  readonly Unsuccessful?: readonly { readonly Error?: { readonly Code?: string; readonly Message?: string } }[];
}

/** EC2's batch calls succeed, and list what they refused. */
export function checkBatch(operation: string, reply: BatchReply | undefined, { mayBeGone = false } = {}): void {
  for (const { Error: { Code, Message } = {} } of reply?.Unsuccessful ?? []) {
    if (mayBeGone && Code?.endsWith('.NotFound')) continue;
    throw new CrowflyError({
      code: 'aws-refused',
      summary: `EC2 ${operation} failed: ${Message} (${Code})`,
      next: 'fix the cause and run the command again.',
    });
  }
}

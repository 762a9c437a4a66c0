import { AwsError } from '../aws/aws-error.ts';
import type { Command } from '../aws/command.ts';

/** All that the rollout logic needs of AWS. The engine and the Lambda handlers each supply one. */
export interface EcsPort {
  /** Throws an AwsError when the call fails. */
  send<Output>(command: Command<Output>): Promise<Output>;
  now(): number;
}

/** For what only explains: being denied it must not hide the thing that it would explain. */
export async function ifReadable<T>(reading: Promise<T>): Promise<T | undefined> {
  try {
    return await reading;
  } catch (error) {
    if (error instanceof AwsError) return undefined;
    throw error;
  }
}

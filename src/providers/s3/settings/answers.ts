import { AwsError } from '../../../aws/aws-error.ts';

type Unsure<T> = T extends readonly (infer Item)[]
  ? Unsure<Item>[]
  : T extends object
    ? { [Key in keyof T]?: Unsure<T[Key]> }
    : T;

/** A template's shape built from S3's answer, in which the SDK types even the required members as optional. */
export const answered = <T>(shape: Unsure<NoInfer<T>>) => shape as T;

const NOT_OFFERED: readonly string[] = ['MethodNotAllowed', 'NotImplemented', 'UnsupportedArgument'];

/** The answer, or undefined in a region that lacks the feature. */
export async function whereOffered<T>(call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (error instanceof AwsError && NOT_OFFERED.includes(error.awsCode)) return undefined;
    throw error;
  }
}

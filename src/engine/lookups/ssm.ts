import { GetParameterCommand } from '@aws-sdk/client-ssm';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { ssm } from '../../aws/services/ssm.ts';
import { CrowflyError } from '../../core/errors.ts';

export const findParameter = async (aws: Aws, Name: string, WithDecryption = false) =>
  (await aws.sendIfExists(ssm, new GetParameterCommand({ Name, WithDecryption })))?.Parameter;

/** `selector` is a name, or `name:version`. */
export async function parameterValue(aws: Aws, selector: string, { secure }: { secure: boolean }): Promise<string> {
  const parameter = await findParameter(aws, selector, secure);
  if (!parameter) {
    const summary = `SSM parameter ${selector} does not exist in ${aws.region}`;
    throw new CrowflyError({ code: 'missing-ssm-parameter', summary, next: 'create it, or correct its name.' });
  }
  if (parameter.Type === 'SecureString' && !secure) {
    const next = 'use an ssm-secure or secretsmanager reference.';
    throw new CrowflyError({
      code: 'secure-ssm-parameter',
      summary: `SSM parameter ${selector} is a SecureString`,
      next,
    });
  }
  return present(parameter.Value, 'a value');
}

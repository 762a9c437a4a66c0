import { GetRandomPasswordCommand } from '@aws-sdk/client-secrets-manager';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { secretsManager } from '../../aws/services/secrets-manager.ts';
import { CrowflyError } from '../../core/errors.ts';
import { isObject } from '../../core/json.ts';
import type { Secret, Secret_GenerateSecretString } from '../../schema/generated/aws-secretsmanager.ts';

const refusal = (summary: string, next: string) => new CrowflyError({ code: 'invalid-property', summary, next });

/** Undefined for anything but a JSON object. The parser's message is dropped, because it quotes the secret text. */
export function fieldsOf(value: string): Record<string, unknown> | undefined {
  try {
    const fields: unknown = JSON.parse(value);
    return isObject(fields) ? fields : undefined;
  } catch {
    return undefined;
  }
}

function parseTemplate(template: string): Record<string, unknown> {
  const fields = fieldsOf(template);
  if (fields) return fields;
  throw refusal('SecretStringTemplate is not a JSON object', 'write it like {"username":"admin"}.');
}

async function generate(aws: Aws, generator: Secret_GenerateSecretString): Promise<string> {
  const { SecretStringTemplate: template, GenerateStringKey: key, ...options } = generator;
  async function password() {
    const { RandomPassword } = await aws.send(secretsManager, new GetRandomPasswordCommand(options));
    return present(RandomPassword, 'a password');
  }

  if (template === undefined && key === undefined) return password();
  if (template === undefined || key === undefined) {
    throw refusal('SecretStringTemplate and GenerateStringKey work only together', 'give both, or neither.');
  }
  const fields = parseTemplate(template);
  if (Object.hasOwn(fields, key)) {
    throw refusal(
      `SecretStringTemplate already has the field "${key}", where the password would go`,
      'remove it from the template, or choose another GenerateStringKey.',
    );
  }
  return JSON.stringify({ ...fields, [key]: await password() });
}

/** The value to store, freshly generated if need be. Undefined when the template gives none. */
export async function newValue(aws: Aws, { SecretString, GenerateSecretString }: Secret): Promise<string | undefined> {
  if (GenerateSecretString === undefined) return SecretString;
  if (SecretString === undefined) return generate(aws, GenerateSecretString);
  throw refusal('a secret cannot have both SecretString and GenerateSecretString', 'remove one of them.');
}

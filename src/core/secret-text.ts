// A secret travels through templates, plans and state as the text of a reference to it, so nothing has to be scrubbed
// afterwards. Only the engine swaps the text for the value, just before a provider is called.

const SECRET_REFERENCE = /\{\{resolve:(secretsmanager|ssm-secure|crowfly):(.*?)\}\}/g;

export const MASK = '****';

export interface SecretReference {
  /** The whole `{{resolve:...}}` text. */
  readonly text: string;
  /** `crowfly` is a value that crowfly sealed itself, such as a NoEcho parameter. */
  readonly store: 'secretsmanager' | 'ssm-secure' | 'crowfly';
  readonly address: string;
}

export const sealedText = (address: string) => `{{resolve:crowfly:${address}}}`;

export function secretReferencesIn(text: string): SecretReference[] {
  const found: SecretReference[] = [];
  replaceSecretReferences(text, (reference) => {
    found.push(reference);
    return '';
  });
  return found;
}

export function replaceSecretReferences(text: string, replace: (reference: SecretReference) => string): string {
  if (!text.includes('{{resolve:')) return text;
  return text.replace(SECRET_REFERENCE, (whole, store: SecretReference['store'], address: string) =>
    replace({ text: whole, store, address }),
  );
}

export const holdsSecret = (text: string) => secretReferencesIn(text).length > 0;

export const holdsSealed = (text: string) => secretReferencesIn(text).some(({ store }) => store === 'crowfly');

/** For display: a user's own dynamic reference is worth reading, the address of a sealed value is not. */
export const maskSealed = (text: string) =>
  replaceSecretReferences(text, (reference) => (reference.store === 'crowfly' ? MASK : reference.text));

import type { Aws } from '../../aws/aws.ts';
import { allFinished } from '../../core/collections.ts';
import { CrowflyError } from '../../core/errors.ts';
import { mapStrings, stringsIn } from '../../core/json.ts';
import { replaceSecretReferences, type SecretReference, secretReferencesIn } from '../../core/secret-text.ts';
import { type KnownSecrets, SHORTEST_TELLING } from './known-secrets.ts';
import type { Vault } from './vault.ts';

export interface Revealing {
  /** Leaves users' dynamic references as text. */
  readonly sealedOnly?: boolean;
  /** Leaves as text what can no longer be fetched: an old value must not block its own replacement or deletion. */
  readonly bestEffort?: boolean;
}

/** Swaps references for secrets on the way to one resource's provider, and secrets for references on the way back. */
export class Revealer {
  readonly #values = new Map<string, string>();
  readonly #textOf = new Map<string, string>();
  readonly #public = new Set<string>();

  constructor(
    private readonly vault: Vault,
    private readonly known: KnownSecrets,
  ) {}

  async reveal<T>(aws: Aws, data: T, how: Revealing = {}): Promise<T> {
    const texts = stringsIn(data);
    if (!texts.some((text) => text.includes('{{resolve:'))) return data;
    const isSealed = ({ store }: SecretReference) => store === 'crowfly';
    // A sealed value may itself hold a dynamic reference.
    const unsealed = await this.#resolve(aws, data, isSealed, how);
    const revealed = how.sealedOnly
      ? unsealed
      : await this.#resolve(aws, unsealed, (reference) => !isSealed(reference), how);
    const plain = stringsIn(revealed);
    for (const [i, text] of texts.entries()) {
      this.#public.add(replaceSecretReferences(text, () => '\n'));
      if (plain[i] !== text) this.#textOf.set(plain[i] ?? '', text);
    }
    return revealed;
  }

  /** For an attribute: one that repeats a property gets the property's own text back. */
  conceal(text: string): string {
    return this.#textOf.get(text) ?? this.sealIfSecret(text);
  }

  /** For an identity, which must not follow a secret that is later rotated. */
  sealIfSecret(text: string): string {
    const tells = (secret: string) =>
      secret.length >= SHORTEST_TELLING &&
      text.includes(secret) &&
      ![...this.#public].some((open) => open.includes(secret));
    return this.#textOf.has(text) || [...this.#values.values()].some(tells) ? this.vault.seal(text) : text;
  }

  async #resolve<T>(aws: Aws, data: T, wanted: (reference: SecretReference) => boolean, how: Revealing): Promise<T> {
    const references = new Map(
      stringsIn(data)
        .flatMap(secretReferencesIn)
        .filter(wanted)
        .map((each) => [each.text, each]),
    );
    await allFinished(
      [...references.values()].map(async (reference) => {
        try {
          const value = this.#values.get(reference.text) ?? (await this.#fetch(aws, reference));
          this.#values.set(reference.text, value);
          this.known.note(value);
        } catch (error) {
          if (!(how.bestEffort && error instanceof CrowflyError)) throw error;
        }
      }),
    );
    const valueOf = (reference: SecretReference) =>
      (wanted(reference) ? this.#values.get(reference.text) : undefined) ?? reference.text;
    return mapStrings(data, (text) => replaceSecretReferences(text, valueOf));
  }

  async #fetch(aws: Aws, { store, address }: SecretReference): Promise<string> {
    if (store === 'crowfly') return this.vault.open(address);
    if (store === 'secretsmanager') return (await import('./secrets-manager.ts')).secretValue(aws, address);
    return (await import('../lookups/ssm.ts')).parameterValue(aws, address, { secure: true });
  }
}

import { isObject, own } from '../../core/json.ts';

/**
 * Reads part of an API by the names that a template uses. API Gateway's own calls use the same names, though the REST
 * ones start in lower case, and a template may give a number or a flag as text.
 */
export class Settings {
  readonly #data: Readonly<Record<string, unknown>>;

  constructor(data: unknown) {
    this.#data = isObject(data) ? data : {};
  }

  #get(name: string): unknown {
    return own(this.#data, name) ?? own(this.#data, name.charAt(0).toLowerCase() + name.slice(1)) ?? undefined;
  }

  /** Whether it is there and not empty. */
  has(name: string): boolean {
    const value = this.#get(name);
    return typeof value === 'object' && value !== null ? Object.keys(value).length > 0 : Boolean(value);
  }

  text(name: string): string | undefined {
    return textOf(this.#get(name));
  }

  number(name: string): number | undefined {
    const text = this.text(name);
    return text === undefined ? undefined : Number(text);
  }

  flag(name: string): boolean {
    return this.text(name) === 'true';
  }

  texts(name: string): string[] {
    return [this.#get(name)].flat().flatMap((item) => textOf(item) ?? []);
  }

  map(name: string): Record<string, string> {
    const entries = Object.entries(this.part(name).#data);
    return Object.fromEntries(entries.map(([key, value]) => [key, textOf(value) ?? '']));
  }

  part(name: string): Settings {
    return new Settings(this.#get(name));
  }

  parts(name: string): Settings[] {
    return [this.#get(name) ?? []].flat().map((item) => new Settings(item));
  }
}

/** A string, number or boolean as text. */
export const textOf = (value: unknown): string | undefined =>
  typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean' ? String(value) : undefined;

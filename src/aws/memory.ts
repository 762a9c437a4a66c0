import { createHash, randomUUID } from 'node:crypto';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { isObject } from '../core/json.ts';

const MOST_ENTRIES = 200;

/** Small answers kept between runs, each of which saves a round trip. Losing the file costs only that. */
export class Memory {
  readonly #file: string;
  readonly #scope: string;

  /** `scope` keeps the answers of different endpoints apart. */
  constructor(cacheDirectory: string, scope: string) {
    this.#file = join(cacheDirectory, 'aws.json');
    this.#scope = scope;
  }

  async recall(question: string): Promise<string | undefined> {
    const answer = (await this.#read())[this.#key(question)];
    return typeof answer === 'string' ? answer : undefined;
  }

  async remember(question: string, answer: string): Promise<void> {
    const entries = Object.entries({ ...(await this.#read()), [this.#key(question)]: answer }).slice(-MOST_ENTRIES);
    const draft = `${this.#file}.${randomUUID()}`;
    try {
      await mkdir(dirname(this.#file), { recursive: true });
      await writeFile(draft, JSON.stringify(Object.fromEntries(entries)));
      await rename(draft, this.#file);
    } catch {
      // A read-only home directory is no reason to fail a deploy.
    }
  }

  #key(question: string): string {
    return createHash('sha256').update(`${this.#scope} ${question}`).digest('base64url');
  }

  async #read(): Promise<Record<string, unknown>> {
    try {
      const parsed: unknown = JSON.parse(await readFile(this.#file, 'utf8'));
      return isObject(parsed) ? parsed : {};
    } catch {
      return {};
    }
  }
}

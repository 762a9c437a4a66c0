import { isObject, type Json, type JsonObject, own } from '../../core/json.ts';
import { isWithin } from '../../core/property-paths.ts';
import type { Reading, Traits } from '../../core/traits.ts';
import type { ResourceSchema, Shape } from '../../schema/resource-schema.ts';

export interface Described {
  readonly schema: ResourceSchema;
  readonly provider: Traits & { readonly options?: readonly string[] };
}

interface Rules {
  readonly schema: ResourceSchema;
  readonly reading: Reading | undefined;
  readonly ignored: readonly (readonly string[])[];
  readonly writeOnly: readonly (readonly string[])[];
}

/** Inside a document, which no schema describes and to which AWS adds nothing. */
interface Document {
  readonly ordered: boolean;
}

const MARK = /^(aws|crowfly):/;

const steps = (path: string) => path.split('.');

/** One position in a resource's properties, with what the schema and the provider say about it. */
export class Place {
  private constructor(
    private readonly rules: Rules,
    /** Without the indexes of lists. */
    private readonly path: readonly string[],
    private readonly shape: Shape | undefined,
    /** It is an entry of a map or document, so that being there at all means something. */
    readonly isEntry = false,
    private readonly inside?: Document,
  ) {}

  static root({ schema, provider }: Described, expected: JsonObject, steered: readonly string[]): Place {
    const { options = [], sensitive = [], sources = [], viaCloudControl = [] } = provider;
    const reading = provider.reading && { ...provider.reading, ...provider.reading.given?.(expected) };
    const declared = reading?.ignored ?? [];
    const ignored = [...options, ...sensitive, ...sources, ...viaCloudControl, ...declared, ...steered].map(steps);
    const unread = schema.writeOnly.map((path) => path.filter((step) => step !== '*'));
    return new Place(
      { schema, reading, ignored, writeOnly: [...unread, ...(reading?.unread ?? []).map(steps)] },
      [],
      undefined,
    );
  }

  member(key: string): Place {
    const { rules, path, shape, inside } = this;
    const structure = path.length === 0 ? rules.schema.properties : this.#structure;
    if (structure) return new Place(rules, [...path, key], own(structure.members, key));
    const values = typeof shape === 'object' && 'map' in shape ? shape.map : 'json';
    return new Place(rules, [...path, key], values, shape !== undefined && !this.isPadded, inside);
  }

  item(): Place {
    const { rules, path, shape, inside } = this;
    const alternatives = typeof shape === 'object' && 'anyOf' in shape ? shape.anyOf : [shape];
    const list = alternatives.find((each) => typeof each === 'object' && 'list' in each);
    return new Place(rules, path, list?.list ?? shape, false, inside);
  }

  document(inside: Document): Place {
    return new Place(this.rules, this.path, 'json', false, inside);
  }

  get isStructure(): boolean {
    return this.#structure !== undefined;
  }

  get isIgnored(): boolean {
    return this.rules.ignored.some((outer) => isWithin(this.path, outer));
  }

  get isWriteOnly(): boolean {
    return this.rules.writeOnly.some((outer) => isWithin(this.path, outer));
  }

  get isOrdered(): boolean {
    return this.inside?.ordered ?? this.#isAmong(this.rules.reading?.ordered);
  }

  get isPadded(): boolean {
    return this.#isWithin(this.rules.reading?.padded);
  }

  /** Users' own text, which AWS does not rewrite. */
  get isVerbatim(): boolean {
    return this.isEntry || this.inside !== undefined || this.path.at(-1) === 'Value';
  }

  get unset(): Json | undefined {
    return this.#isChosen ? undefined : own(this.rules.reading?.unset, this.path.join('.'));
  }

  /** Whatever stands here, someone put there. Only a direct provider is known to declare the maps that AWS fills. */
  get isExhaustive(): boolean {
    const isMap = typeof this.shape === 'object' && 'map' in this.shape && this.rules.reading !== undefined;
    return !this.isPadded && (this.unset !== undefined || this.#isTags || (isMap && !this.#isChosen));
  }

  get spelling() {
    return own(this.rules.reading?.spelling, this.path.join('.'));
  }

  get same() {
    return own(this.rules.reading?.same, this.path.join('.'));
  }

  /** Live tags without those that AWS and crowfly add. */
  withoutMarks(live: Json | undefined, expected: Json | undefined): Json | undefined {
    if (!this.#isTags) return live;
    const isAsked = (key: string) =>
      Array.isArray(expected)
        ? expected.some((tag) => isObject(tag) && tag.Key === key)
        : isObject(expected) && key in expected;
    const isMark = (key: Json | undefined) =>
      typeof key === 'string' && (MARK.test(key) || this.rules.reading?.marks?.includes(key)) && !isAsked(key);
    if (Array.isArray(live)) return live.filter((tag) => !(isObject(tag) && isMark(tag.Key)));
    return isObject(live) ? Object.fromEntries(Object.entries(live).filter(([key]) => !isMark(key))) : live;
  }

  get #isTags(): boolean {
    const [name, ...deeper] = this.path;
    return deeper.length === 0 && (name === 'Tags' || name === this.rules.schema.tags?.property);
  }

  get #structure() {
    const alternatives = typeof this.shape === 'object' && 'anyOf' in this.shape ? this.shape.anyOf : [this.shape];
    const named = alternatives.find((each) => typeof each === 'object' && 'ref' in each);
    return named && own(this.rules.schema.definitions, named.ref);
  }

  get #isChosen(): boolean {
    return this.#isWithin(this.rules.reading?.chosen);
  }

  #isWithin(paths: readonly string[] = []): boolean {
    return paths.some((outer) => isWithin(this.path, steps(outer)));
  }

  #isAmong(paths: readonly string[] = []): boolean {
    return paths.includes(this.path.join('.'));
  }
}

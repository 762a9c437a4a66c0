/** Members that moto drops or gets wrong, by ARN, to be laid over what it describes. */
export class Overlay<Item extends object> {
  readonly #members = new Map<string | undefined, Partial<Item>>();

  constructor(private readonly arnOf: (item: Item) => string | undefined) {}

  get(arn: string | undefined): Partial<Item> {
    return this.#members.get(arn) ?? {};
  }

  /** A member that is undefined stays as it was. */
  merge(arn: string | undefined, members: Partial<Item>): void {
    const given = Object.entries(members).filter(([, value]) => value !== undefined);
    this.#members.set(arn, { ...this.get(arn), ...Object.fromEntries(given) });
  }

  /** Hides these members, whatever moto shows. */
  hide(arn: string | undefined, names: readonly (keyof Item)[]): void {
    this.#members.set(arn, { ...this.get(arn), ...Object.fromEntries(names.map((name) => [name, undefined])) });
  }

  over(items: readonly Item[] = []): Item[] {
    return items.map((item) => ({ ...item, ...this.get(this.arnOf(item)) }));
  }
}

import type { GapCall } from '../gap.ts';

export type Tags = Readonly<Record<string, string>>;

export interface Tagged {
  readonly arn: string;
  readonly tags: Tags;
}

/** Calls one service through the fixes. */
export type Ask = <Result>(operation: string, input?: object) => Promise<Result>;

/** Resources that the tagging API reaches through their service's own calls. */
export interface Family {
  /** botocore's name. */
  readonly service: string;
  /** As in `ResourceTypeFilters`. */
  readonly filter: string;
  /** For a family that shares its filter with another. */
  readonly only?: RegExp;
  list(ask: Ask, arnOf: (resource: string) => string): Promise<Tagged[]>;
  tag(ask: Ask, arn: string, tags: Tags): Promise<unknown>;
  untag(ask: Ask, arn: string, keys: readonly string[]): Promise<unknown>;
}

export const askOf =
  ({ sandbox }: Pick<GapCall, 'sandbox'>, { service }: Family): Ask =>
  (operation, input = {}) =>
    sandbox(operation, input, service);

export function passesFilter(arn: string, filter: string): boolean {
  const [, , service, , , ...resource] = arn.split(':');
  return `${service}:${resource.join(':').replace(/^\//, '')}`.replaceAll('/', ':').startsWith(`${filter}:`);
}

export const lastPart = (arn: string) => arn.slice(arn.lastIndexOf('/') + 1);

export const asList = (tags: Tags, key = 'Key', value = 'Value') =>
  Object.entries(tags).map(([name, text]) => ({ [key]: name, [value]: text }));

export type TagList = readonly Readonly<Record<string, string>>[];

export const asMap = (list: TagList = [], key = 'Key', value = 'Value'): Tags =>
  Object.fromEntries(list.map((tag) => [tag[key] ?? '', tag[value] ?? '']));

// An API as a template or the sandbox holds it, for the gateway in `local/`.

/** Where an API is, as its events and ARNs say. */
export interface ApiPlace {
  readonly id: string;
  readonly partition: string;
  readonly region: string;
  readonly account: string;
}

type ById = Readonly<Record<string, unknown>>;

/** Each part has the members of its resource type. `unsupported` names a feature that refuses the whole API. */
export type ApiParts = { readonly place: ApiPlace; readonly api: unknown; readonly unsupported?: string } & (
  | {
      readonly kind: 'rest';
      readonly stages: readonly unknown[];
      /** Each also has the `Path` of its resource. */
      readonly methods: readonly unknown[];
      readonly authorizers: ById;
    }
  | {
      readonly kind: 'http';
      readonly stages: readonly unknown[];
      readonly routes: readonly unknown[];
      readonly integrations: ById;
      readonly authorizers: ById;
    }
  | { readonly kind: 'url'; readonly function: string }
);

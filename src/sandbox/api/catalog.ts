import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { constants, gunzipSync } from 'node:zlib';
import { mapValues } from '../../core/json.ts';
import { CORRECTIONS } from './corrections.ts';
import { resolveShape, type Shape, type ShapeDefinition, type ShapeReference } from './shape.ts';

export type Protocol = 'json' | 'query' | 'ec2' | 'rest-json' | 'rest-xml';

export interface Operation {
  readonly name: string;
  readonly http: { readonly method: string; readonly requestUri: string; readonly responseCode?: number };
  readonly input: Shape;
  readonly output: Shape;
  readonly deprecated?: boolean;
}

export interface ServiceModel {
  /** botocore's name for the service: `logs`, `apigatewayv2`. */
  readonly name: string;
  readonly signingName: string;
  readonly protocol: Protocol;
  readonly apiVersion: string;
  readonly targetPrefix?: string;
  readonly jsonVersion?: string;
  readonly operations: Readonly<Record<string, Operation>>;
}

/** What a request is addressed to. The model lacks whatever is newer than botocore. */
export interface Target {
  /** botocore's name for the service. Empty for a request without a signature. */
  readonly service: string;
  /** The API's name for the operation, or the method and path where that is unknown. */
  readonly operation: string;
  readonly protocol: Protocol;
  readonly model?: ServiceModel;
  readonly definition?: Operation;
}

interface ModelFile {
  readonly metadata: Pick<ServiceModel, 'apiVersion' | 'targetPrefix' | 'jsonVersion'> & {
    readonly protocol: string;
    readonly protocols?: readonly string[];
    readonly endpointPrefix: string;
    readonly signingName?: string;
  };
  readonly operations: Record<
    string,
    Omit<Operation, 'input' | 'output'> & { input?: ShapeReference; output?: ShapeReference }
  >;
  readonly shapes: Record<string, ShapeDefinition>;
}

const PROTOCOLS: readonly Protocol[] = ['json', 'query', 'ec2', 'rest-json', 'rest-xml'];

/** A model's metadata lies within this many bytes of the start of its file. */
const HEAD_BYTES = 2048;

/** botocore's API models, each read on first use. */
export class Catalog {
  readonly #folder: string;
  readonly #models = new Map<string, ServiceModel | undefined>();
  #signingNames: readonly (readonly [service: string, signingName: string | undefined])[] | undefined;

  constructor(folder: string) {
    this.#folder = folder;
  }

  model(service: string): ServiceModel | undefined {
    if (!this.#models.has(service)) {
      const text = this.#read(service);
      this.#models.set(service, text ? modelOf(service, JSON.parse(text) as ModelFile) : undefined);
    }
    return this.#models.get(service);
  }

  /** The services whose requests are signed with this name. The one that bears the name comes first. */
  signedAs(signingName: string): ServiceModel[] {
    this.#signingNames ??= readdirSync(this.#folder, { withFileTypes: true })
      .filter((entry) => entry.isDirectory())
      .map(({ name }) => [name, signingNameIn(this.#read(name, HEAD_BYTES))]);
    return this.#signingNames
      .filter(([, name]) => name === signingName)
      .flatMap(([service]) => this.model(service) ?? [])
      .sort((a, b) => Number(b.name === signingName) - Number(a.name === signingName));
  }

  #read(service: string, bytes = Infinity): string {
    const folder = join(this.#folder, service);
    if (!existsSync(folder)) return '';
    const file = join(folder, readdirSync(folder).sort().at(-1) ?? '', 'service-2.json');
    if (existsSync(file)) return readFileSync(file).subarray(0, bytes).toString();
    if (!existsSync(`${file}.gz`)) return '';
    const compressed = readFileSync(`${file}.gz`).subarray(0, bytes);
    return gunzipSync(compressed, { finishFlush: constants.Z_SYNC_FLUSH }).toString();
  }
}

function signingNameIn(head: string): string | undefined {
  const field = (name: string) => new RegExp(`"${name}"\\s*:\\s*"([^"]+)"`).exec(head)?.[1];
  return field('signingName') ?? field('endpointPrefix');
}

function modelOf(name: string, { metadata, operations, shapes }: ModelFile): ServiceModel {
  const definitions = mapValues(shapes, (shape, shapeName) => ({ ...shape, ...CORRECTIONS[name]?.[shapeName] }));
  const spoken = metadata.protocols ?? [metadata.protocol];
  return {
    ...metadata,
    name,
    signingName: metadata.signingName ?? metadata.endpointPrefix,
    protocol: PROTOCOLS.find((protocol) => spoken.includes(protocol)) ?? 'json',
    operations: mapValues(operations, (operation, key) => ({
      ...operation,
      // CloudFront's model adds the API's version to each name.
      name: key,
      input: resolveShape(definitions, operation.input),
      output: resolveShape(definitions, operation.output),
    })),
  };
}

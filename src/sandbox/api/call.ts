import { messageOf } from '../../core/errors.ts';
import { own } from '../../core/json.ts';
import { DEFAULT_REGION } from '../environment.ts';
import type { Catalog, Protocol, ServiceModel, Target } from './catalog.ts';
import { splitUrl, type HttpRequest } from './http.ts';
import { decodeInput, encodeInput, formOf } from './messages.ts';
import { findRoute } from './routes.ts';
import type { Fields } from './shape.ts';

/** One request to AWS, understood. */
export interface Call extends Target {
  readonly region: string;
  readonly accessKey: string;
  readonly input: Fields;
  /** Why the request could not be parsed, in which case `input` is empty. */
  readonly malformed?: string;
  readonly writes: boolean;
  readonly request: HttpRequest;
}

const READING_OPERATION =
  /^((Batch|Transact)?(Get|Describe|List)|Head|Query|Scan|Lookup|Search|Filter|Select|Check|Test|Validate|Simulate|AssumeRole)(?![a-z])/;

const isWrite = (operation: string, method: string) =>
  !/^(GET|HEAD)$/.test(method) && !READING_OPERATION.test(operation);

export function parseCall(catalog: Catalog, request: HttpRequest): Call {
  const signed = /Credential=([^,\s]+)/.exec(request.headers.authorization ?? '')?.[1];
  const scope = signed ?? splitUrl(request.url).query.get('X-Amz-Credential') ?? '';
  const [accessKey = '', , region = DEFAULT_REGION, signingName = ''] = scope.split('/');
  const target = targetOf(signingName ? catalog.signedAs(signingName) : [], signingName, request);
  const call = { ...target, region, accessKey, request, writes: isWrite(target.operation, request.method) };
  try {
    return { ...call, input: decodeInput(target, request) };
  } catch (error) {
    return { ...call, input: {}, malformed: messageOf(error) };
  }
}

function targetOf(models: readonly ServiceModel[], signingName: string, request: HttpRequest): Target {
  const named = (protocol: Protocol, operation: string, model = models[0]): Target => {
    const definition = own(model?.operations, operation);
    return { service: model?.name ?? signingName, operation, protocol, model, definition };
  };
  const { path } = splitUrl(request.url);
  const [, prefix, targeted] = /^(.+)\.(\w+)$/.exec(request.headers['x-amz-target'] ?? '') ?? [];
  if (targeted) {
    const model = models.find(({ targetPrefix }) => targetPrefix === prefix);
    return named('json', targeted, model);
  }

  const form = path === '/' ? formOf(request) : undefined;
  const action = form?.get('Action');
  if (action) {
    const model = models.find(({ apiVersion }) => apiVersion === form?.get('Version'));
    return named(model?.protocol === 'ec2' ? 'ec2' : 'query', action, model);
  }

  const restModels = models.filter(({ protocol }) => protocol.startsWith('rest-'));
  const route = findRoute(restModels, request);
  if (route) return named(route.model.protocol, route.operation.name, route.model);

  // CBOR names its operation in the path. Its body is not parsed, so it gets no definition.
  const operation = /^\/service\/\w+\/operation\/(\w+)$/.exec(path)?.[1] ?? `${request.method} ${path}`;
  return { ...named(restModels[0]?.protocol ?? 'rest-json', operation), definition: undefined };
}

/** The same call with another input. */
export function withInput(call: Call, input: Fields): Call {
  const encoded = encodeInput(call, input);
  const members = Object.values(call.definition?.input.members() ?? {});
  const isMember = (header: string) =>
    members.some(({ location, locationName = '' }) =>
      location === 'headers'
        ? header.startsWith(locationName.toLowerCase())
        : location === 'header' && header === locationName.toLowerCase(),
    );
  const kept = Object.fromEntries(Object.entries(call.request.headers).filter(([header]) => !isMember(header)));
  return { ...call, input, request: { ...encoded, headers: { ...kept, ...encoded.headers } } };
}

/** Another call by the same caller in the same region. moto reads the signature's scope, and checks nothing. */
export function callBeside(origin: Call, model: ServiceModel, operation: string, input: Fields): Call {
  const { region, accessKey } = origin;
  const definition = own(model.operations, operation);
  const target = { service: model.name, operation, protocol: model.protocol, model, definition };
  const encoded = encodeInput(target, input);
  const scope = [accessKey, '19700101', region, model.signingName, 'aws4_request'].join('/');
  const headers = {
    ...encoded.headers,
    host: origin.request.headers.host ?? '127.0.0.1',
    authorization: `AWS4-HMAC-SHA256 Credential=${scope}, SignedHeaders=host, Signature=0`,
  };
  const writes = isWrite(operation, encoded.method);
  return { ...target, region, accessKey, input, writes, request: { ...encoded, headers } };
}

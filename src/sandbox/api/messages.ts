import { randomUUID } from 'node:crypto';
import { isObject } from '../../core/json.ts';
import type { Operation, Target } from './catalog.ts';
import { decodeForm, encodeForm } from './form.ts';
import { splitUrl, type HttpRequest, type Reply } from './http.ts';
import { decodeJson, encodeJson } from './json.ts';
import { decodeRest, encodeRest } from './rest.ts';
import { matchPath } from './routes.ts';
import { ANYTHING, type Fields, type Shape } from './shape.ts';
import { childOf, decodeXml, encodeXml, parseXml, tag } from './xml.ts';

const FORM_TYPE = 'application/x-www-form-urlencoded';

const asFields = (value: unknown): Fields => (isObject(value) ? value : {});

export const jsonTypeOf = ({ model }: Target) => `application/x-amz-json-${model?.jsonVersion ?? '1.1'}`;

export function formOf({ url, headers, body }: HttpRequest): URLSearchParams {
  return headers['content-type']?.startsWith(FORM_TYPE) ? new URLSearchParams(body.toString()) : splitUrl(url).query;
}

function parseJsonBody(shape: Shape, body: Buffer): Fields {
  const json: unknown = JSON.parse(body.toString() || '{}');
  if (!isObject(json)) throw new SyntaxError('The body is not a JSON object');
  return asFields(decodeJson(shape, json));
}

/** Only the JSON protocol can be written without knowing the operation's shapes. */
function definitionOf({ service, operation, definition }: Target): Operation {
  if (!definition) throw new Error(`the botocore beside moto does not know ${service} ${operation}`);
  return definition;
}

/** Throws if the body is not well formed. */
export function decodeInput({ protocol, definition }: Target, request: HttpRequest): Fields {
  if (protocol === 'json') return parseJsonBody(definition?.input ?? ANYTHING, request.body);
  if (!definition) return {};
  if (protocol === 'query' || protocol === 'ec2') {
    return asFields(decodeForm(protocol, definition.input, formOf(request)));
  }
  const { path, query } = splitUrl(request.url);
  const labels = matchPath(definition.http.requestUri, path) ?? {};
  return decodeRest(protocol, definition.input, { ...request, labels, query });
}

export function encodeInput(target: Target, input: Fields): HttpRequest {
  const { protocol, operation, model } = target;
  if (protocol === 'json') {
    const headers = { 'content-type': jsonTypeOf(target), 'x-amz-target': `${model?.targetPrefix}.${operation}` };
    const body = Buffer.from(JSON.stringify(encodeJson(target.definition?.input ?? ANYTHING, input)));
    return { method: 'POST', url: '/', headers, body };
  }
  const { http, input: shape } = definitionOf(target);
  if (protocol === 'query' || protocol === 'ec2') {
    const pairs = [['Action', operation], ['Version', model?.apiVersion ?? ''], ...encodeForm(protocol, shape, input)];
    const body = Buffer.from(pairs.map((pair) => pair.map(encodeURIComponent).join('=')).join('&'));
    return { method: 'POST', url: '/', headers: { 'content-type': FORM_TYPE }, body };
  }
  const { labels, query, headers, body } = encodeRest(protocol, shape, input);
  const uri = http.requestUri.replace(/\{(.+?)(\+?)\}/g, (_match, label: string, greedy: string) => {
    const text = encodeURIComponent(labels[label] ?? '');
    return greedy ? text.replaceAll('%2F', '/') : text;
  });
  const url = query.size > 0 ? `${uri}${uri.includes('?') ? '&' : '?'}${query.toString()}` : uri;
  return { method: http.method, url, headers, body };
}

export function decodeOutput({ protocol, definition }: Target, reply: Reply): Fields {
  // Where an operation has no output, moto's body can be `null`.
  if (reply.body.toString() === 'null') return {};
  if (protocol === 'json') return parseJsonBody(definition?.output ?? ANYTHING, reply.body);
  if (definition?.output.type !== 'structure') return {};
  const { output } = definition;
  if (protocol === 'rest-json' || protocol === 'rest-xml') {
    return decodeRest(protocol, output, { ...reply, labels: {}, query: new URLSearchParams() });
  }
  const root = parseXml(reply.body.toString());
  return asFields(decodeXml(output, (output.resultWrapper && childOf(root, output.resultWrapper)) || root));
}

export function encodeOutput(target: Target, output: Fields): Reply {
  const { protocol, operation } = target;
  const requestId = randomUUID();
  const ok = (type: string, body: string): Reply => {
    return { status: 200, headers: { 'content-type': type, 'x-amzn-requestid': requestId }, body: Buffer.from(body) };
  };
  if (protocol === 'json') {
    return ok(jsonTypeOf(target), JSON.stringify(encodeJson(target.definition?.output ?? ANYTHING, output)));
  }
  const { http, output: shape } = definitionOf(target);
  if (protocol === 'query' || protocol === 'ec2') {
    const element = (name: string) => (shape.type === 'structure' ? encodeXml(name, shape, output) : tag(name, ''));
    if (protocol === 'ec2') return ok('text/xml', element(`${operation}Response`));
    const metadata = tag('ResponseMetadata', tag('RequestId', requestId));
    return ok('text/xml', tag(`${operation}Response`, element(shape.resultWrapper ?? `${operation}Result`) + metadata));
  }
  const { status = http.responseCode ?? 200, headers, body } = encodeRest(protocol, shape, output);
  const content = status === 204 ? Buffer.alloc(0) : body;
  return { status, headers: { ...headers, 'x-amzn-requestid': requestId }, body: content };
}

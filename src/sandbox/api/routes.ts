import { unescape } from 'node:querystring';
import type { Operation, ServiceModel } from './catalog.ts';
import { splitUrl, type HttpRequest } from './http.ts';

const LABEL = /^\{(.+?)(\+?)\}$/;

const segmentsOf = (path: string) => path.replace(/\/$/, '').split('/').slice(1);

/** The values of a URI template's labels, if the path fits the template. */
export function matchPath(template: string, path: string): Record<string, string> | undefined {
  const parts = segmentsOf(splitUrl(template).path);
  const labels: Record<string, string> = {};
  const rest = path.split('/').slice(1);
  for (const [index, part] of parts.entries()) {
    const [, label, greedy] = LABEL.exec(part) ?? [];
    const text = rest.splice(0, greedy ? rest.length - (parts.length - index - 1) : 1).join('/');
    if (label ? text === '' : text !== part) return undefined;
    if (label) labels[label] = unescape(text);
  }
  return rest.join('/') === '' ? labels : undefined;
}

/** The operation of a REST API that a request is for, among those of several services. */
export function findRoute(models: readonly ServiceModel[], request: HttpRequest) {
  const { path, query } = splitUrl(request.url);
  const candidates = models.flatMap((model) =>
    Object.values(model.operations)
      .filter(({ http }) => http.method === request.method && matchPath(http.requestUri, path))
      .filter(({ http }) => [...splitUrl(http.requestUri).query].every(([name, value]) => has(query, name, value)))
      .map((operation) => ({ model, operation, fit: fitOf(operation, request, query) })),
  );
  return candidates.sort((a, b) => b.fit - a.fit)[0];
}

const has = (query: URLSearchParams, name: string, value: string) =>
  value ? query.get(name) === value : query.has(name);

/** S3 tells operations on one path apart by fixed query names, then by required parameters and headers. */
function fitOf({ name, http, input, deprecated }: Operation, { headers }: HttpRequest, query: URLSearchParams): number {
  const template = splitUrl(http.requestUri);
  const fixedParts = segmentsOf(template.path).filter((part) => !LABEL.test(part)).length + template.query.size;
  let fit = 100 * fixedParts + (query.get('x-id') === name ? 1000 : 0) - (deprecated ? 1 : 0);
  for (const required of input.required ?? []) {
    const { location, locationName = required } = input.members()[required] ?? {};
    if (location === 'querystring') fit += query.has(locationName) ? 10 : -10;
    if (location === 'header') fit += locationName.toLowerCase() in headers ? 10 : -10;
  }
  return fit;
}

import { unescape } from 'node:querystring';
import { type Api, DEFAULT, type Route, type Stage } from './description.ts';

export interface Match {
  readonly route: Route;
  readonly pathParameters: Readonly<Record<string, string>>;
}

/** The stage that a path names, and the rest of the path. */
export function stageOf({ stages }: Api, fullPath: string): { stage: Stage; path: string } | undefined {
  const named = stages.find(({ name }) => name !== DEFAULT && `${fullPath}/`.startsWith(`/${name}/`));
  if (named) return { stage: named, path: fullPath.slice(named.name.length + 1) || '/' };
  const stage = stages.find(({ name }) => name === DEFAULT);
  return stage && { stage, path: fullPath };
}

const segmentsOf = (path: string) => (path === '/' ? [] : path.split('/').slice(1));

function parametersOf(pattern: string, segments: readonly string[]): [string, string][] | undefined {
  if (pattern === DEFAULT) return [];
  const parts = segmentsOf(pattern);
  const found: [string, string][] = [];
  for (const [index, part] of parts.entries()) {
    const [, name, greedy] = /^\{(.+?)(\+?)\}$/.exec(part) ?? [];
    const value = greedy ? segments.slice(index).join('/') : segments[index];
    if (name === undefined ? value !== part : !value) return undefined;
    if (name !== undefined) found.push([name, value ?? '']);
    if (greedy) return found;
  }
  return parts.length === segments.length ? found : undefined;
}

/** Text that sorts the most specific route first: by segment, a literal, a parameter, a greedy one; then the method. */
function rankOf({ path, method }: Route, { kind }: Api): string {
  if (path === DEFAULT) return '9';
  const segments = segmentsOf(path).map((part) => (part.endsWith('+}') ? 2 : part.startsWith('{') ? 1 : 0));
  // An HTTP API tries every full match before any greedy one.
  const group = kind === 'http' && segments.includes(2) ? 1 : 0;
  return [group, ...segments, method === 'ANY' ? 1 : 0].join('');
}

export function matchRoute(api: Api, method: string, path: string): Match | undefined {
  const segments = segmentsOf(api.kind === 'rest' ? path.replace(/(?<=.)\/$/, '') : path);
  const matches = api.routes.flatMap((route) => {
    const found = route.method === method || route.method === 'ANY' ? parametersOf(route.path, segments) : undefined;
    return found ? [{ route, found, rank: rankOf(route, api) }] : [];
  });
  const [best] = matches.sort((a, b) => a.rank.localeCompare(b.rank));
  if (!best) return undefined;
  // A REST API passes parameters on as they were sent.
  const decoded = best.found.map(([name, value]) => [name, api.kind === 'rest' ? value : unescape(value)] as const);
  return { route: best.route, pathParameters: Object.fromEntries(decoded) };
}

// The CORS configuration of an HTTP API or a function URL.
import type { Api, Cors } from './description.ts';
import { type GatewayReply, type GatewayRequest, headerOf, type Pairs } from './messages.ts';
import { matchesWildcards } from './wildcards.ts';

const REQUEST_METHOD = 'access-control-request-method';

export const isPreflight = ({ method, headers }: GatewayRequest) =>
  method === 'OPTIONS' && headerOf(headers, 'origin') !== undefined && headerOf(headers, REQUEST_METHOD) !== undefined;

const allows = (allowed: readonly string[], asked: string) =>
  allowed.some((pattern) => matchesWildcards(pattern.toLowerCase(), asked.trim().toLowerCase()));

/** None for a request that the configuration does not allow. */
function corsHeaders(cors: Cors, request: GatewayRequest): Pairs {
  const origin = headerOf(request.headers, 'origin');
  if (origin === undefined || !allows(cors.origins, origin)) return [];
  const preflight = isPreflight(request);
  if (preflight) {
    const asked = (headerOf(request.headers, 'access-control-request-headers') ?? '').split(',').filter(Boolean);
    if (!allows(cors.methods, headerOf(request.headers, REQUEST_METHOD) ?? '')) return [];
    if (!asked.every((name) => allows(cors.headers, name))) return [];
  }
  const anyOrigin = cors.origins.includes('*') && !cors.credentials;
  return Object.entries({
    'Access-Control-Allow-Origin': anyOrigin ? '*' : origin,
    'Access-Control-Allow-Credentials': cors.credentials ? 'true' : '',
    'Access-Control-Expose-Headers': cors.exposed.join(','),
    Vary: anyOrigin ? '' : 'Origin',
    ...(preflight && {
      'Access-Control-Allow-Methods': cors.methods.join(','),
      'Access-Control-Allow-Headers': cors.headers.join(','),
      'Access-Control-Max-Age': String(cors.maxAge ?? ''),
    }),
  }).filter(([, value]) => value !== '');
}

/** An HTTP API drops the function's own CORS headers. A function URL sends both sets. */
export function withCors({ cors, kind }: Api, request: GatewayRequest, reply: GatewayReply): GatewayReply {
  if (!cors) return reply;
  const kept = reply.headers.filter(([name]) => kind === 'url' || !/^access-control-/i.test(name));
  return { ...reply, headers: [...kept, ...corsHeaders(cors, request)] };
}

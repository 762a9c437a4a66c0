import { request as httpRequest, type IncomingMessage, type RequestOptions } from 'node:http';
import type { Headers, HttpRequest, Reply } from '../api/http.ts';

/** Headers about one connection or about framing, which each hop sets for itself. */
const HOP_BY_HOP = new Set(['connection', 'keep-alive', 'transfer-encoding', 'expect', 'upgrade']);

export function headersOf(message: IncomingMessage): Headers {
  const entries = Object.entries(message.headers).filter(([name]) => !HOP_BY_HOP.has(name));
  return Object.fromEntries(entries.map(([name, value]) => [name, String(value)]));
}

/** Unlike `buffer` of node:stream/consumers, this makes no Blob on the way, which is slow. */
export const bodyOf = async (message: IncomingMessage) => Buffer.concat((await message.toArray()) as Buffer[]);

/** One exchange with a server on loopback. The request's own Host header is kept, since moto builds URLs from it. */
export function exchange(
  port: number,
  { method, url, headers, body }: HttpRequest,
  { agent = false, signal }: Pick<RequestOptions, 'agent' | 'signal'> = {},
) {
  return new Promise<Reply>((resolve, reject) => {
    const framed = { ...headers, 'content-length': body.length };
    const options = { host: '127.0.0.1', port, method, path: url, headers: framed, agent, signal };
    const outgoing = httpRequest(options, (incoming) => {
      const head = { status: incoming.statusCode ?? 502, headers: headersOf(incoming) };
      bodyOf(incoming).then((content) => resolve({ ...head, body: content }), reject);
    });
    outgoing.on('error', reject).end(body);
  });
}

import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { CrowflyError, messageOf } from '../../core/errors.ts';
import { LARGEST_BODY } from './gateway.ts';
import { type GatewayReply, type GatewayRequest, jsonReply, pairsOf } from './messages.ts';

type Answer = (request: GatewayRequest) => Promise<GatewayReply>;

/** Under any other name, it is a web page that has pointed its own at loopback. */
const LOOPBACK_HOST = /^(127\.0\.0\.1|([\w-]+\.)*localhost)(:\d+)?$/i;

/** Keeps only enough of a body that is too large for the gateway to see that it is. */
async function bodyOf(incoming: IncomingMessage): Promise<Buffer> {
  const kept: Buffer[] = [];
  let size = 0;
  for await (const chunk of incoming as AsyncIterable<Buffer>) {
    if (size <= LARGEST_BODY) kept.push(chunk);
    size += chunk.length;
  }
  return Buffer.concat(kept);
}

async function replyTo(incoming: IncomingMessage, answer: Answer): Promise<GatewayReply> {
  const { method = 'GET', url = '/', rawHeaders, headers } = incoming;
  if (!LOOPBACK_HOST.test(headers.host ?? '')) return jsonReply(403, 'This API answers only as 127.0.0.1 or localhost');
  return answer({ method, url, headers: pairsOf(rawHeaders), body: await bodyOf(incoming) });
}

/** Listens on loopback. Port 0 takes a free one. */
export async function serveGateway(port: number, answer: Answer) {
  const server = createServer((incoming, outgoing) => {
    void replyTo(incoming, answer)
      .catch((error: unknown) => jsonReply(500, messageOf(error)))
      .then(({ status, headers, body }) => {
        outgoing.statusCode = status;
        for (const [name, value] of headers) outgoing.appendHeader(name, value);
        return outgoing.end(body);
      })
      .catch(() => outgoing.destroy());
  });
  try {
    await once(server.listen({ host: '127.0.0.1', port }), 'listening');
  } catch (cause) {
    const problem = { code: 'local-port', summary: `cannot listen on port ${port}`, detail: messageOf(cause) };
    throw new CrowflyError({ ...problem, next: 'give another with --port, or 0 for any free one.' }, { cause });
  }
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}

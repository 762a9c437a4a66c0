import { afterAll, beforeAll } from 'vitest';
import { sandboxEnvironment } from '../../src/sandbox/environment.ts';
import { serveLoopback } from '../../src/sandbox/front/server.ts';
import { exchange } from '../../src/sandbox/front/transport.ts';
import { startMoto } from '../../src/sandbox/moto/start.ts';

export async function startSandbox() {
  const moto = await startMoto({ env: process.env });
  const { endpoint, close } = await serveLoopback(0, (request) => exchange(moto.port, request));
  return {
    endpoint,
    env: sandboxEnvironment(endpoint, {}).set,
    client: (Client, region = 'us-east-1') =>
      new Client({ endpoint, region, forcePathStyle: true, credentials: { accessKeyId: 'a', secretAccessKey: 'a' } }),
    reset: () => exchange(moto.port, { method: 'POST', url: '/moto-api/reset', headers: {}, body: Buffer.alloc(0) }),
    stop: () => Promise.all([close(), moto.stop()]),
  };
}

export function useSandbox() {
  let sandbox;
  beforeAll(async () => {
    sandbox = await startSandbox();
  });
  afterAll(() => sandbox?.stop());
  return {
    get endpoint() {
      return sandbox.endpoint;
    },
    get env() {
      return sandbox.env;
    },
    client: (...args) => sandbox.client(...args),
    reset: () => sandbox.reset(),
  };
}

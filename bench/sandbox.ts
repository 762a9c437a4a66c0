import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import { DEFAULT_REGION, sandboxEnvironment, withoutAws } from '../src/sandbox/environment.ts';
import { createFront } from '../src/sandbox/front/front.ts';
import { serveLoopback } from '../src/sandbox/front/server.ts';
import { startMoto } from '../src/sandbox/moto/start.ts';
import type { Settings } from './section.ts';

export interface Sandbox {
  /** For a process that is to use it, with a cache of its own. */
  readonly env: NodeJS.ProcessEnv;
  /** For an SDK client. */
  readonly config: { endpoint: string; region: string; credentials: { accessKeyId: string; secretAccessKey: string } };
}

/** Without what would slow every start of Node, or reach out of the machine. */
export async function plainEnvironment(scratch: string): Promise<NodeJS.ProcessEnv> {
  return {
    ...withoutAws(process.env),
    NODE_OPTIONS: undefined,
    CDK_VALIDATION: undefined,
    NODE_EXTRA_CA_CERTS: undefined,
    CROWFLY_STATE_BUCKET: undefined,
    CDK_DISABLE_CLI_TELEMETRY: 'true',
    NO_COLOR: '1',
    XDG_CACHE_HOME: await mkdtemp(join(scratch, 'cache-')),
  };
}

/** An empty sandbox that nothing else uses. At a `timeScale` of 0 it is not realistic. */
export async function withSandbox<T>(
  { scratch, timeScale }: Pick<Settings, 'scratch' | 'timeScale'>,
  use: (sandbox: Sandbox) => Promise<T>,
): Promise<T> {
  const moto = await startMoto({ env: process.env });
  const front = createFront(moto);
  front.timing.scale = timeScale;
  const server = await serveLoopback(0, front.handle);
  const { endpoint } = server;
  const plain = await plainEnvironment(scratch);
  const credentials = { accessKeyId: 'sandbox', secretAccessKey: 'sandbox' };
  try {
    const env = { ...plain, ...sandboxEnvironment(endpoint, plain).set };
    return await use({ env, config: { endpoint, region: DEFAULT_REGION, credentials } });
  } finally {
    await front.close();
    await Promise.all([server.close(), moto.stop()]);
  }
}

import { once } from 'node:events';
import { withLocalApp } from '../actions/local/app.ts';
import { reloadOnEdits } from '../actions/local/reloading.ts';
import type { LocalOptions } from '../actions/local/types.ts';
import type { FunctionHost } from '../local/definition.ts';
import { serveGateway } from '../local/gateway/server.ts';
import { RunningApi } from './running-api.ts';

interface Serving {
  readonly target: string | undefined;
  readonly port: number;
  readonly watch: boolean;
}

/** Until the signal is aborted. */
export function serveApiLocally({ target, port, watch }: Serving, options: LocalOptions, host: FunctionHost) {
  return withLocalApp(options, async (app) => {
    const { command } = app;
    let current = await RunningApi.open(app, target, host);
    const running = new Set([current]);
    const server = await serveGateway(port, (request) => current.answer(request));
    try {
      current.announce(server.url);
      if (watch) {
        await reloadOnEdits(command, options, async (edited) => {
          const previous = current;
          running.add((current = await RunningApi.open(edited, target, host)));
          current.announce(server.url);
          void previous.retire().then(() => running.delete(previous));
        });
      } else if (!command.signal.aborted) await once(command.signal, 'abort');
    } finally {
      await server.close();
      await Promise.all([...running].map((api) => api.stop()));
    }
  });
}

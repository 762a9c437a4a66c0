// Joins the app, which `actions/` reads, to the runner in `local/`.
import { withLocalApp } from '../actions/local/app.ts';
import { LAMBDA_FUNCTION } from '../actions/local/function.ts';
import { shortPath } from '../actions/local/select.ts';
import type { LocalOptions } from '../actions/local/types.ts';
import type { FunctionHost } from '../local/definition.ts';
import { prepareFunction } from '../local/prepare-function.ts';
import { maskedReply } from './render/reply.ts';

export function invokeLocally(target: string | undefined, event: string, options: LocalOptions, host: FunctionHost) {
  return withLocalApp(options, async (app) => {
    const { emit, signal } = app.command;
    const resource = app.select(target, [LAMBDA_FUNCTION]);
    const definition = await app.functionDefinition(resource);
    const path = shortPath(resource);
    const logGroup = `/aws/lambda/${definition.name}`;
    const onLog = (line: string) =>
      emit({ event: 'log', source: path, logGroup, loggedAt: Date.now(), message: app.mask(line) });
    emit({ event: 'phase', phase: 'running' });
    const running = await prepareFunction(definition, host);
    try {
      signal.throwIfAborted();
      const interrupted = new Promise<never>((_, reject) => {
        signal.addEventListener('abort', () => reject(signal.reason as Error));
      });
      const { payload, failed } = await Promise.race([running.invoke({ event, onLog }), interrupted]);
      return { path, failed, reply: maskedReply(payload, app.mask) };
    } finally {
      await running.stop();
    }
  });
}

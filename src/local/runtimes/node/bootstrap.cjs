// Lambda's Node.js runtime, as a handler sees it. ../../environment.ts describes the protocol.
const { existsSync } = require('node:fs');
const paths = require('node:path');
const { createInterface } = require('node:readline');
const { pathToFileURL } = require('node:url');
const { format } = require('node:util');
const { installPackages } = require('./packages.cjs');

const { env } = process;
const mark = process.argv.pop();
const write = process.stdout.write.bind(process.stdout);
const send = (kind, payload) => write(`${mark}${JSON.stringify({ kind, payload })}\n`);
let requestId;

const log = (level, ...parts) =>
  void write(`${new Date().toISOString()}\t${requestId}\t${level}\t${format(...parts)}\n`);

function formatLog() {
  process.stderr.write = write;
  const levels = { log: 'INFO', info: 'INFO', debug: 'DEBUG', trace: 'TRACE', warn: 'WARN', error: 'ERROR' };
  for (const [method, level] of Object.entries(levels)) Object.assign(console, { [method]: log.bind(null, level) });
}

const runtimeError = (name, message) => Object.assign(new Error(message), { name: `Runtime.${name}` });

function fail(kind, heading, error) {
  const described =
    error instanceof Error
      ? { errorType: error.name, errorMessage: error.message, trace: String(error.stack).split('\n') }
      : { errorType: typeof error, errorMessage: String(error), trace: [] };
  log('ERROR', heading, error);
  send(kind, JSON.stringify(described));
}

async function loadModule(path) {
  const stem = paths.join(env.LAMBDA_TASK_ROOT, path);
  const file = ['.js', '.mjs', '.cjs'].map((extension) => stem + extension).find((one) => existsSync(one));
  try {
    // Without a file, the handler may be a folder or a layer's package.
    if (!file) return require(existsSync(stem) ? stem : path);
    const namespace = await import(pathToFileURL(file).href);
    return require.cache[require.resolve(file)]?.exports ?? namespace;
  } catch (error) {
    if (error instanceof SyntaxError) throw runtimeError('UserCodeSyntaxError', String(error));
    throw String(error?.code).endsWith('MODULE_NOT_FOUND') ? runtimeError('ImportModuleError', String(error)) : error;
  }
}

async function loadHandler() {
  const [name, ...members] = paths.posix.basename(env._HANDLER).split('.');
  if (members.length === 0) throw runtimeError('MalformedHandlerName', `Bad handler ${env._HANDLER}`);
  const exported = await loadModule(paths.posix.join(paths.posix.dirname(env._HANDLER), name));
  const handler = members.reduce((holder, member) => holder?.[member], exported);
  if (typeof handler === 'function') return handler;
  throw runtimeError('HandlerNotFound', `${env._HANDLER} is undefined or not exported`);
}

function contextOf({ invokedArn, clientContext, deadline }, done) {
  return {
    awsRequestId: requestId,
    functionName: env.AWS_LAMBDA_FUNCTION_NAME,
    functionVersion: env.AWS_LAMBDA_FUNCTION_VERSION,
    memoryLimitInMB: env.AWS_LAMBDA_FUNCTION_MEMORY_SIZE,
    logGroupName: env.AWS_LAMBDA_LOG_GROUP_NAME,
    logStreamName: env.AWS_LAMBDA_LOG_STREAM_NAME,
    invokedFunctionArn: invokedArn,
    clientContext: clientContext && JSON.parse(clientContext),
    callbackWaitsForEmptyEventLoop: true,
    getRemainingTimeInMillis: () => deadline - Date.now(),
    done,
    succeed: (result) => done(null, result),
    fail: (error) => done(error ?? 'handled'),
  };
}

/** A handler ends by its promise, by the context's methods, or else when it has nothing left to wait for. */
function run(handler, request) {
  let whenIdle;
  return new Promise((resolve, reject) => {
    const done = (error, result) => (error === null || error === undefined ? resolve(result) : reject(error));
    const context = contextOf(request, done);
    let calledBack;
    const callback = (error, result) => {
      calledBack = result;
      if (error || !context.callbackWaitsForEmptyEventLoop) done(error, result);
    };
    whenIdle = () => resolve(calledBack);
    process.once('beforeExit', whenIdle);
    process.stdin.unref();
    const returned = handler(JSON.parse(request.event), context, callback);
    if (typeof returned?.then === 'function') returned.then(resolve, reject);
  }).finally(() => {
    process.off('beforeExit', whenIdle);
    process.stdin.ref();
  });
}

function serve(handler, line) {
  const request = JSON.parse(line);
  requestId = request.requestId;
  run(handler, request)
    .then((result) => send('result', JSON.stringify(result) ?? 'null'))
    .catch((error) => fail('error', 'Invoke Error', error));
}

formatLog();
installPackages();
process.on('uncaughtException', (error) => fail('fatal', 'Uncaught Exception', error));
process.on('unhandledRejection', (reason) => {
  fail('fatal', 'Unhandled Promise Rejection', runtimeError('UnhandledPromiseRejection', String(reason)));
});
// The input closes however the parent ends.
const requests = createInterface(process.stdin).on('close', () => {
  process.kill(process.platform === 'win32' ? process.pid : -process.pid, 'SIGKILL');
});
loadHandler().then(
  (handler) => {
    requests.on('line', (line) => serve(handler, line));
    send('loaded');
  },
  (error) => fail('fatal', 'Uncaught Exception', error),
);

import { Agent } from 'node:http';
import type { Call } from '../api/call.ts';
import { splitUrl, type Reply } from '../api/http.ts';
import { errorCodeOf, refuse } from '../api/refusal.ts';
import { EXCEPTION_HEADER } from '../moto/launcher.ts';
import type { Answer } from './pipeline.ts';
import { exchange } from './transport.ts';

/**
 * The parts of a bucket that moto knows, by method. It takes a request for any other part as one for the bucket
 * itself, so that DeleteBucketMetricsConfiguration would delete the bucket.
 */
const CONFIGURATIONS = ['cors', 'encryption', 'lifecycle', 'ownershipControls', 'policy', 'publicAccessBlock'];
const REMOVABLE = [...CONFIGURATIONS, 'replication', 'tagging', 'website'];
const WRITABLE = [
  ...REMOVABLE,
  'accelerate',
  'acl',
  'inventory',
  'logging',
  'notification',
  'object-lock',
  'versioning',
];
const BUCKET_PARTS: Readonly<Record<string, readonly string[]>> = {
  DELETE: REMOVABLE,
  PUT: WRITABLE,
  GET: [...WRITABLE, 'list-type', 'location', 'uploads', 'versions'],
  POST: ['delete'],
};

/** The end of the pipeline: asks moto, and puts its failures in the service's terms. */
export function askMoto(port: number): Answer {
  const agent = new Agent({ keepAlive: true });
  return async (call) => {
    if (wouldBeMistaken(call)) return unsupported(call);
    const reply = await exchange(port, call.request, { agent });
    const exception = reply.headers[EXCEPTION_HEADER];
    if (exception === 'NotImplementedError') return unsupported(call, ` (${reply.body.toString()})`);
    if (exception === 'OperationNotFoundError') return unsupported(call, ' (it is newer than botocore)');
    if (exception) throw new Error(`moto raised ${exception}: ${reply.body.toString()}`);
    return hasNoRoute(call, reply) ? unsupported(call) : reply;
  };
}

/** Neither a 5xx, which clients send again, nor a 404, which they take for a missing resource. */
function unsupported(call: Call, detail = ''): Reply {
  const message = `The sandbox does not support ${call.service} ${call.operation}${detail}`;
  return refuse(call, { status: 400, code: 'SandboxUnsupportedOperation', message });
}

function wouldBeMistaken({ service, definition }: Call): boolean {
  if (service !== 's3' || !definition) return false;
  const { path, query } = splitUrl(definition.http.requestUri);
  const [part] = query.keys();
  return path === '/{Bucket}' && part !== undefined && !BUCKET_PARTS[definition.http.method]?.includes(part);
}

function hasNoRoute({ service }: Call, reply: Reply): boolean {
  // S3 answers 404 without a code for HEAD, and unsigned requests go to S3.
  if (service === 's3' || service === '') return false;
  return (reply.status === 404 || reply.status === 405) && errorCodeOf(reply) === undefined;
}

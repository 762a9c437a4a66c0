import { CrowflyError } from '../../core/errors.ts';
import { isObject, type JsonObject, nestsDeeperThan } from '../../core/json.ts';

const LONGEST = { response: 4096, id: 1024 };
/** Data goes into state, which could not be read back with a value of any depth in it. */
const DEEPEST_DATA = 100;

export interface Response {
  readonly succeeded: boolean;
  readonly reason: string;
  readonly id?: string;
  readonly data: JsonObject;
  readonly noEcho: boolean;
}

// The text is never quoted: its Data may be secret.
const malformed = (why: string) =>
  new CrowflyError({
    code: 'bad-handler-response',
    summary: `the handler's response ${why}`,
    next: 'correct the handler.',
  });

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw malformed('is not JSON');
  }
}

export function readResponse(text: string): Response {
  if (Buffer.byteLength(text) > LONGEST.response) throw malformed(`is longer than ${LONGEST.response} bytes`);
  const body = parse(text);
  if (!isObject(body) || (body.Status !== 'SUCCESS' && body.Status !== 'FAILED'))
    throw malformed('has no Status of SUCCESS or FAILED');
  const { Status, Reason, PhysicalResourceId: id, Data = {}, NoEcho } = body;
  const validId = typeof id === 'string' && id !== '' && Buffer.byteLength(id) <= LONGEST.id;
  if (Status === 'SUCCESS' && !validId) throw malformed('has no valid PhysicalResourceId');
  if (Data !== null && !isObject(Data)) throw malformed('has Data that is not an object');
  if (nestsDeeperThan(DEEPEST_DATA, Data)) throw malformed(`has Data that nests more than ${DEEPEST_DATA} levels deep`);
  return {
    succeeded: Status === 'SUCCESS',
    reason: typeof Reason === 'string' ? Reason : 'it gave no reason',
    id: validId ? id : undefined,
    data: (Data ?? {}) as JsonObject,
    noEcho: NoEcho === true || NoEcho === 'true',
  };
}

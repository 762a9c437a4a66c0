import { randomUUID } from 'node:crypto';
import type { Target } from './catalog.ts';
import type { Reply } from './http.ts';
import { jsonTypeOf } from './messages.ts';
import { escapeXml, tag } from './xml.ts';

export interface Refusal {
  /** 400 unless given. */
  readonly status?: number;
  /** The code on the wire, which for query services can differ from the SDK's class: `NoSuchEntity`. */
  readonly code: string;
  readonly message?: string;
}

/** An error of an AWS service. Thrown in the front, it becomes the caller's reply. */
export class ServiceError extends Error implements Refusal {
  override readonly name = 'ServiceError';
  readonly status: number;
  readonly code: string;
  /** The reply that it was read from, if any. */
  readonly reply: Reply | undefined;

  constructor({ status = 400, code, message = code }: Refusal, reply?: Reply) {
    super(message);
    this.status = status;
    this.code = code;
    this.reply = reply;
  }
}

/** An error reply in the call's own protocol. */
export function refuse(call: Target, { status = 400, code, message = code }: Refusal): Reply {
  const requestId = randomUUID();
  if (call.protocol === 'json' || call.protocol === 'rest-json') {
    const type = call.protocol === 'json' ? jsonTypeOf(call) : 'application/json';
    const headers = { 'content-type': type, 'x-amzn-errortype': code, 'x-amzn-requestid': requestId };
    return { status, headers, body: Buffer.from(JSON.stringify({ __type: code, message })) };
  }
  const error = tag('Code', escapeXml(code)) + tag('Message', escapeXml(message));
  const fault = tag('Type', status < 500 ? 'Sender' : 'Receiver');
  let body = tag('ErrorResponse', tag('Error', fault + error) + tag('RequestId', requestId));
  if (call.service === 's3') body = tag('Error', error + tag('RequestId', requestId));
  if (call.protocol === 'ec2') body = tag('Response', tag('Errors', tag('Error', error)) + tag('RequestID', requestId));
  return { status, headers: { 'content-type': 'text/xml', 'x-amzn-requestid': requestId }, body: Buffer.from(body) };
}

/** The code of an error reply in any protocol, without its namespace. */
export function errorCodeOf({ headers, body }: Reply): string | undefined {
  const inBody = /<Code>([^<]+)|"(?:__type|[Cc]ode)"\s*:\s*"([^"]+)/.exec(body.toString());
  const code = inBody?.[1] ?? inBody?.[2] ?? headers['x-amzn-errortype'];
  return code?.replace(/^.*#|:.*$/g, '');
}

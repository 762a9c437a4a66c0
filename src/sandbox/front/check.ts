import type { Call } from '../api/call.ts';
import { violationsOf, type Violation } from '../api/constraints.ts';
import { refuse } from '../api/refusal.ts';
import type { Stage } from './pipeline.ts';

const LONGEST_SHOWN = 200;

/** Services whose code for a bad request is not the usual one of their protocol. */
const OWN_CODES: Readonly<Record<string, string>> = {
  apigateway: 'BadRequestException',
  apigatewayv2: 'BadRequestException',
  logs: 'InvalidParameterException',
  route53: 'InvalidInput',
};

/** Refuses a request that the service's API model does not allow, which moto would often accept. */
export const checkRequest: Stage = (call, forward) => {
  if (call.malformed !== undefined) {
    const code = call.protocol === 'rest-xml' ? 'MalformedXML' : 'SerializationException';
    return refuse(call, { code, message: call.malformed });
  }
  const violations = call.definition ? violationsOf(call.service, call.definition.input, call.input) : [];
  const [first] = violations;
  if (!first) return forward();
  const count = violations.length === 1 ? '1 validation error' : `${violations.length} validation errors`;
  const message = `${count} detected: ${violations.map(describe).join('; ')}`;
  return refuse(call, { code: codeOf(call, first), message });
};

function codeOf({ service, protocol, definition }: Call, { kind, path: [member = ''] }: Violation): string {
  if (kind === 'type' && (protocol === 'json' || protocol === 'rest-json')) return 'SerializationException';
  if (service === 's3') return definition?.input.members()[member]?.location ? 'InvalidArgument' : 'MalformedXML';
  if (protocol === 'ec2' || service === 'sqs') return kind === 'missing' ? 'MissingParameter' : 'InvalidParameterValue';
  return OWN_CODES[service] ?? (protocol === 'query' ? 'ValidationError' : 'ValidationException');
}

function describe({ kind, path, shown, constraint }: Violation): string {
  const text = shown && shown.length > LONGEST_SHOWN ? `${shown.slice(0, LONGEST_SHOWN)}...` : shown;
  const value = kind === 'missing' ? ' null' : text === undefined ? '' : ` '${text}'`;
  return `Value${value} at '${path.join('.')}' failed to satisfy constraint: ${constraint}`;
}

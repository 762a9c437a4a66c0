// A template lists delivery logging by protocol. SNS has three attributes for each.
import { CrowflyError } from '../../core/errors.ts';
import { own } from '../../core/json.ts';
import type { Topic_LoggingConfig } from '../../schema/generated/aws-sns.ts';
import { keysOf, unlessEmpty } from '../parts/shapes.ts';

const PREFIXES = { application: 'Application', firehose: 'Firehose', 'http/s': 'HTTP', lambda: 'Lambda', sqs: 'SQS' };
const RESETS = { SuccessFeedbackRoleArn: '', SuccessFeedbackSampleRate: '0', FailureFeedbackRoleArn: '' };

function prefixOf(protocol: string): string {
  const prefix = own(PREFIXES, protocol);
  if (prefix) return prefix;
  throw new CrowflyError({
    code: 'invalid-property',
    summary: `DeliveryStatusLogging cannot log the protocol "${protocol}"`,
    next: `use one of ${keysOf(PREFIXES).join(', ')}.`,
  });
}

export function loggingAttributes(configs: readonly Topic_LoggingConfig[] = []): Record<string, string> {
  return Object.fromEntries(
    configs.flatMap(({ Protocol, ...members }) =>
      Object.entries(members).map(([member, value]) => [prefixOf(Protocol) + member, value]),
    ),
  );
}

/** The attributes to set, those that are no longer wanted as their resets. */
export function loggingChanges(
  previous: readonly Topic_LoggingConfig[] = [],
  wanted: readonly Topic_LoggingConfig[] = [],
) {
  // A rollback may come from a template that was refused for its protocol.
  const had = loggingAttributes(previous.filter(({ Protocol }) => own(PREFIXES, Protocol)));
  const resets = Object.values(PREFIXES)
    .flatMap((prefix) => Object.entries(RESETS).map(([member, reset]) => [prefix + member, reset] as const))
    .filter(([name]) => name in had);
  return Object.entries({ ...Object.fromEntries(resets), ...loggingAttributes(wanted) }).filter(
    ([name, value]) => value !== had[name],
  );
}

export function loggingOf(attributes: Readonly<Record<string, string>>): Topic_LoggingConfig[] | undefined {
  const configs = Object.entries(PREFIXES).map(([Protocol, prefix]): Topic_LoggingConfig => {
    const members = keysOf(RESETS).map((member) => [member, attributes[prefix + member] || undefined] as const);
    return { Protocol, ...Object.fromEntries(members) };
  });
  return unlessEmpty(configs.filter((config) => config.SuccessFeedbackRoleArn ?? config.FailureFeedbackRoleArn));
}

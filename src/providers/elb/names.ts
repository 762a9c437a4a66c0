import type { NameRules } from '../../core/traits.ts';

export const NAMES: NameRules = {
  maxLength: 32,
  // AWS reserves the prefix `internal-`, and refuses two hyphens in a row.
  stem: (stackName, logicalId) => [stackName.replace(/^(int)ernal/i, '$1').replace(/-+/g, '-'), logicalId],
};

/** What follows the account in an ARN. */
export const resourcePart = (arn: string) => arn.slice(arn.lastIndexOf(':') + 1);

export const listenerOfRule = (arn: string) => arn.replace(':listener-rule/', ':listener/').replace(/\/[^/]*$/, '');

// Warm environments, on a version or an alias. The id of either is its qualified ARN.
import {
  DeleteProvisionedConcurrencyConfigCommand,
  GetProvisionedConcurrencyConfigCommand,
  PutProvisionedConcurrencyConfigCommand,
} from '@aws-sdk/client-lambda';
import { lambda } from '../../aws/services/lambda.ts';
import { MINUTE } from '../../core/clock.ts';
import { CrowflyError } from '../../core/errors.ts';
import type { Alias } from '../../schema/generated/aws-lambda.ts';
import type { Facet } from '../define.ts';
import { facetsOf } from '../parts/facets.ts';
import type { Existing } from '../provider.ts';
import { splitQualifiedArn } from './functions.ts';

type Provisioned = Pick<Alias, 'ProvisionedConcurrencyConfig'>;

export function provisionedConcurrency<Properties extends Provisioned>(): Facet<Properties> {
  return facetsOf<Provisioned>().putOrRemove('ProvisionedConcurrencyConfig', {
    put: (wanted, { aws, id }) =>
      aws.send(lambda, new PutProvisionedConcurrencyConfigCommand({ ...splitQualifiedArn(id), ...wanted })),
    remove: ({ aws, id }) =>
      aws.sendIfExists(lambda, new DeleteProvisionedConcurrencyConfigCommand(splitQualifiedArn(id))),
  });
}

export async function untilProvisioned({ aws, id, properties }: Existing<Provisioned>): Promise<void> {
  if (!properties.ProvisionedConcurrencyConfig) return;
  await aws.until({ waitingFor: 'provisioned concurrency', expected: 2 * MINUTE }, async () => {
    const live = await aws.send(lambda, new GetProvisionedConcurrencyConfigCommand(splitQualifiedArn(id)));
    if (live.Status !== 'FAILED') return live.Status === 'READY';
    throw new CrowflyError({
      code: 'provisioning-failed',
      summary: `Lambda could not provision concurrency for ${id}: ${live.StatusReason ?? 'it gave no reason'}`,
      next: "look in the function's logs for a failure while it starts, then deploy again.",
    });
  });
}

/** Read only where the template sets it: elsewhere it is usually Application Auto Scaling's. */
export async function provisionedOf({ aws, id, properties }: Existing<Provisioned>): Promise<Provisioned> {
  if (!properties.ProvisionedConcurrencyConfig) return {};
  const live = await aws.sendIfExists(lambda, new GetProvisionedConcurrencyConfigCommand(splitQualifiedArn(id)));
  const count = live?.RequestedProvisionedConcurrentExecutions;
  return count ? { ProvisionedConcurrencyConfig: { ProvisionedConcurrentExecutions: count } } : {};
}

// Reading a domain, and waiting for it.
import {
  DescribeElasticsearchDomainCommand,
  type ElasticsearchDomainStatus,
} from '@aws-sdk/client-elasticsearch-service';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { elasticsearch } from '../../aws/services/elasticsearch.ts';
import { MINUTE } from '../../core/clock.ts';
import { CrowflyError } from '../../core/errors.ts';

export const USUALLY = { change: 15 * MINUTE, delete: 10 * MINUTE };

const CHANGE_UNDER_WAY = ['Pending', 'Initializing', 'Validating', 'ApplyingChanges'];
const CHANGE_STOPPED = ['ValidationFailed', 'PendingUserInput', 'Cancelled'];

export const endpointOf = (live: ElasticsearchDomainStatus) => live.Endpoint ?? live.Endpoints?.vpc;

const lastChange = (live: ElasticsearchDomainStatus) => live.ChangeProgressDetails?.ConfigChangeStatus ?? 'Completed';

const isStuck = (live: ElasticsearchDomainStatus) =>
  live.Deleted || live.DomainProcessingStatus === 'Isolated' || CHANGE_STOPPED.includes(lastChange(live));

/** A new domain can stop processing before it has an endpoint. */
const isBusy = (live: ElasticsearchDomainStatus) =>
  live.UpgradeProcessing ||
  (!isStuck(live) && (live.Processing || CHANGE_UNDER_WAY.includes(lastChange(live)) || !endpointOf(live)));

export async function describe(aws: Aws, DomainName: string) {
  return (await aws.sendIfExists(elasticsearch, new DescribeElasticsearchDomainCommand({ DomainName })))?.DomainStatus;
}

/** The domain once nothing is under way on it, however its last change ended. */
export function atRest(aws: Aws, DomainName: string): Promise<ElasticsearchDomainStatus> {
  return aws.until({ waitingFor: "the domain's nodes", expected: USUALLY.change }, async () => {
    const { DomainStatus } = await aws.send(elasticsearch, new DescribeElasticsearchDomainCommand({ DomainName }));
    const live = present(DomainStatus, "the domain's status");
    return !isBusy(live) && live;
  });
}

/** The domain once the change just made has been applied. */
export async function applied(aws: Aws, name: string): Promise<ElasticsearchDomainStatus> {
  const live = await atRest(aws, name);
  if (!isStuck(live)) return live;
  const state = live.DomainProcessingStatus === 'Isolated' ? 'Isolated' : lastChange(live);
  throw new CrowflyError({
    code: 'not-ready',
    summary: `domain ${name} did not take its settings (${live.Deleted ? 'Deleted' : state})`,
    detail: live.ChangeProgressDetails?.Message,
    next: `see why with aws es describe-domain-change-progress --domain-name ${name}, then deploy again.`,
  });
}

// A domain can gain a version or a protection in place, but never lose one, nor enter or leave a VPC.
import { GetUpgradeStatusCommand, UpgradeElasticsearchDomainCommand } from '@aws-sdk/client-elasticsearch-service';
import { elasticsearch } from '../../aws/services/elasticsearch.ts';
import { CrowflyError } from '../../core/errors.ts';
import type { Domain } from '../../schema/generated/aws-elasticsearch.ts';
import { changed } from '../define.ts';
import { NeedsReplacement } from '../failures.ts';
import { facetsOf } from '../parts/facets.ts';
import type { Change } from '../provider.ts';
import { atRest, USUALLY } from './status.ts';

const DEFAULT_VERSION = '1.5';
const PROTECTIONS = ['AdvancedSecurityOptions', 'EncryptionAtRestOptions', 'NodeToNodeEncryptionOptions'] as const;
export const ONE_WAY = [...PROTECTIONS, 'ElasticsearchVersion', 'VPCOptions'] as const;

const versionOf = ({ ElasticsearchVersion = DEFAULT_VERSION }: Domain) => ElasticsearchVersion;

/** It asks the domain, since a rollback also undoes changes that were never made. */
async function obstacleTo(change: Change<Domain>): Promise<string | undefined> {
  const { aws, id, site, previous, properties } = change;
  const live = await atRest(aws, id);
  const lost = PROTECTIONS.find((name) => changed(change, name) && live[name]?.Enabled && !properties[name]?.Enabled);
  if (lost) return `${lost} cannot be turned off`;
  const [was, is] = [previous.EncryptionAtRestOptions, properties.EncryptionAtRestOptions];
  if (was?.Enabled && is?.Enabled && was.KmsKeyId !== is.KmsKeyId) return 'its KMS key cannot change';
  if (!live.VPCOptions?.SubnetIds?.length !== !properties.VPCOptions?.SubnetIds?.length) {
    return 'it cannot enter or leave a VPC';
  }
  const newVersion = changed(change, 'ElasticsearchVersion') && live.ElasticsearchVersion !== versionOf(properties);
  const mayUpgrade = [true, 'true'].some((yes) => site.updatePolicy?.EnableVersionUpgrade === yes);
  return newVersion && !mayUpgrade ? 'its version changes only under the EnableVersionUpgrade policy' : undefined;
}

/** Must come first: an update that turns into a replacement has to have changed nothing. */
export const refuseWayBack = facetsOf<Domain>().together(ONE_WAY, async (change) => {
  const obstacle = await obstacleTo(change);
  if (obstacle === undefined) return { ready: true };
  throw new NeedsReplacement({
    code: 'needs-replacement',
    summary: `domain ${change.id} cannot be changed in place: ${obstacle}`,
    next: 'make the template say what the domain has, or give the construct a new id so that a new domain is made.',
  });
});

export const upgrade = facetsOf<Domain>().together(['ElasticsearchVersion'], async ({ aws, id, properties }) => {
  const TargetVersion = versionOf(properties);
  if ((await atRest(aws, id)).ElasticsearchVersion === TargetVersion) return { ready: true };
  await aws.send(elasticsearch, new UpgradeElasticsearchDomainCommand({ DomainName: id, TargetVersion }));
  const wait = { waitingFor: `the upgrade to ${TargetVersion}`, expected: 2 * USUALLY.change };
  await aws.until(wait, async () => {
    if ((await atRest(aws, id)).ElasticsearchVersion === TargetVersion) return true;
    const { StepStatus, UpgradeStep } = await aws.send(elasticsearch, new GetUpgradeStatusCommand({ DomainName: id }));
    if (StepStatus !== 'FAILED') return false;
    throw new CrowflyError({
      code: 'not-ready',
      summary: `the upgrade of domain ${id} to ${TargetVersion} failed at ${UpgradeStep}`,
      next: `see why with aws es get-upgrade-history --domain-name ${id}, then deploy again.`,
    });
  });
  return { ready: true };
});

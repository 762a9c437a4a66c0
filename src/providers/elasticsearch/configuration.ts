// UpdateElasticsearchDomainConfig keeps whatever it is not given, at every depth.
import {
  UpdateElasticsearchDomainConfigCommand,
  UpdateElasticsearchDomainConfigRequest$,
} from '@aws-sdk/client-elasticsearch-service';
import { elasticsearch } from '../../aws/services/elasticsearch.ts';
import { mapValues } from '../../core/json.ts';
import type { Domain } from '../../schema/generated/aws-elasticsearch.ts';
import { changed } from '../define.ts';
import { toApi } from '../parts/casing.ts';
import { facetsOf } from '../parts/facets.ts';
import { withResets } from '../parts/resets.ts';
import { pick, unlessEmpty } from '../parts/shapes.ts';
import { atRest } from './status.ts';

export const SETTINGS = [
  'AccessPolicies',
  'AdvancedOptions',
  'AdvancedSecurityOptions',
  'CognitoOptions',
  'DomainEndpointOptions',
  'EBSOptions',
  'ElasticsearchClusterConfig',
  'EncryptionAtRestOptions',
  'LogPublishingOptions',
  'NodeToNodeEncryptionOptions',
  'SnapshotOptions',
  'VPCOptions',
] as const;

/** What has no entry has no default to go back to, such as an instance type, and stays. */
const RESETS = {
  AccessPolicies: '',
  AdvancedOptions: {
    'indices.fielddata.cache.size': '',
    'indices.query.bool.max_clause_count': '1024',
    override_main_response_version: 'false',
    'rest.action.multi.allow_explicit_index': 'true',
  },
  AdvancedSecurityOptions: { AnonymousAuthEnabled: false, InternalUserDatabaseEnabled: false },
  CognitoOptions: { Enabled: false },
  DomainEndpointOptions: { CustomEndpointEnabled: false, EnforceHTTPS: false },
  ElasticsearchClusterConfig: {
    ColdStorageOptions: { Enabled: false },
    DedicatedMasterEnabled: false,
    InstanceCount: 1,
    WarmEnabled: false,
    ZoneAwarenessEnabled: false,
  },
  SnapshotOptions: { AutomatedSnapshotStartHour: 0 },
};

export const configuration = facetsOf<Domain>().together(SETTINGS, async (change) => {
  const { aws, id, previous, properties } = change;
  const LogPublishingOptions = mapValues(previous.LogPublishingOptions ?? {}, () => ({ Enabled: false }));
  const edited = SETTINGS.filter((name) => changed(change, name));
  const patch = withResets(pick(previous, edited), pick(properties, edited), { ...RESETS, LogPublishingOptions });
  if (!unlessEmpty(patch)) return { ready: true };
  await atRest(aws, id);
  const request = { ...patch, DomainName: id };
  await aws.send(
    elasticsearch,
    new UpdateElasticsearchDomainConfigCommand(toApi(UpdateElasticsearchDomainConfigRequest$, request)),
  );
  return { ready: false };
});

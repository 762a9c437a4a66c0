import { isObject, type Json } from '../../core/json.ts';
import type { Reading } from '../../core/traits.ts';
import { eachText } from '../parts/readings.ts';

const withZone = eachText((date) => date.replace(/(T[\d:]+)(\.0+)?Z?$/, '$1Z'));

/** S3 takes a single condition by itself, although CDK writes `And` around it. */
function sideBySide(filter: Json): Json {
  if (!isObject(filter)) return filter;
  const { And, TagFilter, ...others } = filter;
  const { Prefix = '', TagFilters = TagFilter ? [TagFilter] : [] } = isObject(And) ? And : others;
  return { Prefix, TagFilters };
}

export const READING: Reading = {
  chosen: ['OwnershipControls', 'PublicAccessBlockConfiguration'],
  unset: {
    AccelerateConfiguration: { AccelerationStatus: 'Suspended' },
    BucketEncryption: {
      ServerSideEncryptionConfiguration: [{ ServerSideEncryptionByDefault: { SSEAlgorithm: 'AES256' } }],
    },
  },
  ordered: ['CorsConfiguration.CorsRules', 'WebsiteConfiguration.RoutingRules'],
  spelling: {
    'LifecycleConfiguration.Rules.ExpirationDate': withZone,
    'LifecycleConfiguration.Rules.Transitions.TransitionDate': withZone,
    'ReplicationConfiguration.Rules.Filter': sideBySide,
  },
};

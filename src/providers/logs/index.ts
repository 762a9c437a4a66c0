import { logGroup } from './log-group.ts';
import { logStream } from './log-stream.ts';
import { metricFilter } from './metric-filter.ts';
import { queryDefinition } from './query-definition.ts';
import { resourcePolicy } from './resource-policy.ts';
import { subscriptionFilter } from './subscription-filter.ts';

export const providers = [logGroup, logStream, metricFilter, subscriptionFilter, resourcePolicy, queryDefinition];

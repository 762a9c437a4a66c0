import {
  DeleteSubscriptionFilterCommand,
  DescribeSubscriptionFiltersCommand,
  PutSubscriptionFilterCommand,
  PutSubscriptionFilterRequest$,
  SubscriptionFilter$,
} from '@aws-sdk/client-cloudwatch-logs';
import { logs } from '../../aws/services/logs.ts';
import type { SubscriptionFilter, SubscriptionFilterAttribute } from '../../schema/generated/aws-logs.ts';
import { defineProvider } from '../define.ts';
import { fromApi, toApi } from '../parts/casing.ts';
import { groupLast } from './address.ts';
import { filterOfKind } from './filters.ts';

export const subscriptionFilter = defineProvider<SubscriptionFilter, SubscriptionFilterAttribute>({
  type: 'AWS::Logs::SubscriptionFilter',
  // It delivers from the moment that it exists.
  needsReady: true,
  ...filterOfKind<SubscriptionFilter>({
    ids: groupLast,
    settings: [
      'ApplyOnTransformedLogs',
      'DestinationArn',
      'Distribution',
      'EmitSystemFields',
      'FieldSelectionCriteria',
      'FilterPattern',
      'RoleArn',
    ],
    put: (aws, properties) =>
      aws.send(logs, new PutSubscriptionFilterCommand(toApi(PutSubscriptionFilterRequest$, properties))),
    describe: (aws, logGroupName, filterNamePrefix) =>
      aws.all(
        logs,
        (nextToken) => new DescribeSubscriptionFiltersCommand({ logGroupName, filterNamePrefix, nextToken }),
        (page) => [
          page.subscriptionFilters?.map((live) => fromApi<SubscriptionFilter>(SubscriptionFilter$, live)),
          page.nextToken,
        ],
      ),
    remove: (aws, address) => aws.sendIfExists(logs, new DeleteSubscriptionFilterCommand(address)),
  }),
});

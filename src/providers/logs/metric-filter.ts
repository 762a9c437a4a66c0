import {
  DeleteMetricFilterCommand,
  DescribeMetricFiltersCommand,
  type MetricFilter as LiveFilter,
  MetricFilter$,
  PutMetricFilterCommand,
  PutMetricFilterRequest$,
} from '@aws-sdk/client-cloudwatch-logs';
import { logs } from '../../aws/services/logs.ts';
import type { MetricFilter, MetricFilterAttribute } from '../../schema/generated/aws-logs.ts';
import { defineProvider } from '../define.ts';
import { fromApi, toApi } from '../parts/casing.ts';
import { unlessEmpty } from '../parts/shapes.ts';
import { tagList, tagMap } from '../parts/tags.ts';
import { groupFirst } from './address.ts';
import { filterOfKind } from './filters.ts';

// Dimensions have the shapes of tags: a list of keys and values in the template, a map in the API.
const withDimensions = (filter: MetricFilter, convert: (dimensions: unknown) => object) => ({
  ...filter,
  MetricTransformations: filter.MetricTransformations.map((metric) => ({
    ...metric,
    Dimensions: unlessEmpty(convert(metric.Dimensions)),
  })),
});

const inTemplateShape = (live: LiveFilter) =>
  withDimensions(fromApi<MetricFilter>(MetricFilter$, live), tagList) as MetricFilter;

export const metricFilter = defineProvider<MetricFilter, MetricFilterAttribute>({
  type: 'AWS::Logs::MetricFilter',
  ...filterOfKind<MetricFilter>({
    ids: groupFirst,
    settings: [
      'ApplyOnTransformedLogs',
      'EmitSystemFieldDimensions',
      'FieldSelectionCriteria',
      'FilterPattern',
      'MetricTransformations',
    ],
    put: (aws, properties) =>
      aws.send(logs, new PutMetricFilterCommand(toApi(PutMetricFilterRequest$, withDimensions(properties, tagMap)))),
    describe: (aws, logGroupName, filterNamePrefix) =>
      aws.all(
        logs,
        (nextToken) => new DescribeMetricFiltersCommand({ logGroupName, filterNamePrefix, nextToken }),
        (page) => [page.metricFilters?.map(inTemplateShape), page.nextToken],
      ),
    remove: (aws, address) => aws.sendIfExists(logs, new DeleteMetricFilterCommand(address)),
  }),
});

import { CloudWatchLogs } from '@aws-sdk/client-cloudwatch-logs';
import { ACCOUNT, policy, uniqueName } from '../../support/aws.js';
import { kinesisOf } from '../../support/kinesis.js';

/** One for all rows, since a listing takes a paced call per group. */
async function aGroup(sandbox) {
  const [logs, LogGroupName] = [sandbox.client(CloudWatchLogs), '/app/members'];
  const { logGroups } = await logs.describeLogGroups({ logGroupNamePrefix: LogGroupName });
  if (logGroups.length === 0) await logs.createLogGroup({ logGroupName: LogGroupName });
  return { LogGroupName };
}

/** Finds the resource by its `Ref`, in one of a group's listings. */
const listed =
  (operation, list, name) =>
  async (sandbox, { ref }, { LogGroupName }) => {
    const found = (await sandbox.client(CloudWatchLogs)[operation]({ logGroupName: LogGroupName }))[list].filter(
      (item) => item[name] === ref,
    );
    return found[0] && { copies: found.length, fieldSelectionCriteria: null, ...found[0] };
  };

const selection = (n) => ({
  FilterPattern: `{ $.level = ${n} }`,
  ApplyOnTransformedLogs: n === 1,
  FieldSelectionCriteria: `@aws.region = "us-east-${n}"`,
});
const selected = (n) => ({
  copies: 1,
  filterPattern: `{ $.level = ${n} }`,
  applyOnTransformedLogs: n === 1,
  fieldSelectionCriteria: `@aws.region = "us-east-${n}"`,
});
const systemFields = (n) => [n === 1 ? '@aws.region' : '@aws.account'];
const metric = (extra) => [{ MetricNamespace: 'Shop', MetricName: 'Errors', MetricValue: '1', ...extra }];
const allowing = (Sid) =>
  policy({ Sid, Principal: { Service: 'es.amazonaws.com' }, Action: 'logs:Put*', Resource: '*' });

export const rows = [
  {
    type: 'AWS::Logs::LogStream',
    given: aGroup,
    observe: listed('describeLogStreams', 'logStreams', 'logStreamName'),
    steps: ({ LogGroupName }) => [
      { properties: { LogGroupName, LogStreamName: 'in|out' }, live: { logStreamName: 'in|out' } },
    ],
    replacement: ({ LogGroupName }) => ({ LogGroupName }),
  },
  {
    type: 'AWS::Logs::MetricFilter',
    given: aGroup,
    observe: listed('describeMetricFilters', 'metricFilters', 'filterName'),
    steps: ({ LogGroupName }) => [
      ...[1, 2].map((n) => ({
        properties: {
          LogGroupName,
          ...selection(n),
          EmitSystemFieldDimensions: systemFields(n),
          MetricTransformations: metric({ Unit: 'Count', Dimensions: [{ Key: `Shelf${n}`, Value: '$.shelf' }] }),
        },
        live: {
          ...selected(n),
          emitSystemFieldDimensions: systemFields(n),
          metricTransformations: [{ unit: 'Count', dimensions: { [`Shelf${n}`]: '$.shelf' } }],
        },
      })),
      {
        updateOnly: true,
        properties: { LogGroupName, FilterPattern: '', MetricTransformations: metric({ DefaultValue: 0 }) },
        live: { filterPattern: '', fieldSelectionCriteria: null, metricTransformations: [{ defaultValue: 0 }] },
      },
    ],
    replacement: ({ LogGroupName }) => ({
      LogGroupName,
      FilterName: 'a|b',
      FilterPattern: 'ERROR',
      MetricTransformations: metric(),
    }),
  },
  {
    type: 'AWS::Logs::SubscriptionFilter',
    async given(sandbox) {
      const group = await aGroup(sandbox);
      const stem = uniqueName('logs');
      for (const n of [1, 2]) await kinesisOf(sandbox).createStream({ StreamName: `${stem}${n}`, ShardCount: 1 });
      const streams = `arn:aws:kinesis:us-east-1:${ACCOUNT}:stream/${stem}`;
      // With this one the group is full, so a replacement must delete first.
      const other = { filterName: 'other', filterPattern: '', destinationArn: `${streams}1` };
      await sandbox.client(CloudWatchLogs).putSubscriptionFilter({ logGroupName: group.LogGroupName, ...other });
      return { ...group, streams };
    },
    observe: listed('describeSubscriptionFilters', 'subscriptionFilters', 'filterName'),
    steps: ({ LogGroupName, streams }) => [
      ...['Random', 'ByLogStream'].map((distribution, i) => {
        const n = i + 1;
        const [destinationArn, roleArn] = [`${streams}${n}`, `arn:aws:iam::${ACCOUNT}:role/writer${n}`];
        return {
          properties: {
            LogGroupName,
            ...selection(n),
            DestinationArn: destinationArn,
            RoleArn: roleArn,
            Distribution: distribution,
            EmitSystemFields: systemFields(n),
          },
          live: { ...selected(n), destinationArn, roleArn, distribution, emitSystemFields: systemFields(n) },
        };
      }),
      {
        updateOnly: true,
        properties: { LogGroupName, FilterPattern: '', DestinationArn: `${streams}1` },
        live: { filterPattern: '', fieldSelectionCriteria: null },
      },
    ],
    replacement: ({ LogGroupName, streams }) => ({
      LogGroupName,
      FilterName: 'a|b',
      FilterPattern: '',
      DestinationArn: `${streams}2`,
    }),
  },
  {
    type: 'AWS::Logs::ResourcePolicy',
    given: () => ({ PolicyName: uniqueName('policy') }),
    async observe(sandbox, { ref }) {
      const { resourcePolicies } = await sandbox.client(CloudWatchLogs).describeResourcePolicies({});
      const live = resourcePolicies.find(({ policyName }) => policyName === ref);
      return live && JSON.parse(live.policyDocument);
    },
    steps: ({ PolicyName }) => [
      { properties: { PolicyName, PolicyDocument: JSON.stringify(allowing('Text')) }, live: allowing('Text') },
      { properties: { PolicyName, PolicyDocument: allowing('Object') }, live: allowing('Object') },
    ],
    replacement: () => ({ PolicyName: uniqueName('other'), PolicyDocument: allowing('Other') }),
  },
  {
    type: 'AWS::Logs::QueryDefinition',
    async observe(sandbox, { ref }) {
      const { queryDefinitions } = await sandbox.client(CloudWatchLogs).describeQueryDefinitions({});
      const live = queryDefinitions.find(({ queryDefinitionId }) => queryDefinitionId === ref);
      return live && { logGroupNames: [], parameters: [], ...live };
    },
    steps: () => [
      ...['one', 'two'].map((word) => ({
        properties: {
          Name: `shop/${word}`,
          QueryString: `filter a = {{${word}}}`,
          QueryLanguage: 'CWLI',
          LogGroupNames: [word],
          Parameters: [{ Name: word, DefaultValue: '1' }],
        },
        live: { name: `shop/${word}`, logGroupNames: [word], parameters: [{ name: word, defaultValue: '1' }] },
      })),
      {
        updateOnly: true,
        properties: { Name: 'shop/sql', QueryString: 'SELECT 1', QueryLanguage: 'SQL' },
        live: { queryString: 'SELECT 1', queryLanguage: 'SQL', logGroupNames: [], parameters: [] },
      },
      { properties: { Name: 'shop/sql', QueryString: 'limit 1' }, live: { queryLanguage: 'CWLI' } },
    ],
  },
];

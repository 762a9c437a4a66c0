import { CloudWatch } from '@aws-sdk/client-cloudwatch';
import { CloudWatchLogs } from '@aws-sdk/client-cloudwatch-logs';
import { Firehose } from '@aws-sdk/client-firehose';
import { SFN } from '@aws-sdk/client-sfn';
import { expect, test } from 'vitest';
import { kinesisOf } from '../../support/kinesis.js';
import { cdk, newProject, resourceWrites } from '../../support/project.js';
import { useSandbox } from '../../support/sandbox.js';

const { aws_cloudwatch: cloudwatch, aws_kinesis: kinesis, aws_kinesisfirehose: firehose, aws_logs: logs } = cdk;
const { aws_stepfunctions: sfn, aws_stepfunctions_tasks: tasks, Duration } = cdk;
const removalPolicy = cdk.RemovalPolicy.DESTROY;
const sandbox = useSandbox();

function archive(stack, { shardCount, dataOutputPrefix }) {
  const stream = new kinesis.Stream(stack, 'Events', {
    shardCount,
    retentionPeriod: Duration.days(shardCount),
    removalPolicy,
  });
  new kinesis.StreamConsumer(stack, 'Reader', { stream, streamConsumerName: 'reader' });
  const logGroup = new logs.LogGroup(stack, 'Deliveries', { removalPolicy });
  new firehose.DeliveryStream(stack, 'Archive', {
    source: new firehose.KinesisStreamSource(stream),
    destination: new firehose.S3Bucket(new cdk.aws_s3.Bucket(stack, 'Files', { removalPolicy }), {
      dataOutputPrefix,
      loggingConfig: new firehose.EnableLogging(logGroup),
    }),
  });
  return stream;
}

function workflow(stack, stream, { seconds }) {
  const group = new logs.LogGroup(stack, 'Runs', { logGroupName: 'runs', removalPolicy });
  const review = new tasks.StepFunctionsInvokeActivity(stack, 'Review', {
    activity: new sfn.Activity(stack, 'Reviewers'),
  });
  const pause = new sfn.Wait(stack, 'Pause', { time: sfn.WaitTime.duration(Duration.seconds(seconds)) });
  const machine = new sfn.StateMachine(stack, 'Orders', {
    definitionBody: sfn.DefinitionBody.fromChainable(pause.next(review)),
    logs: { destination: group },
  });
  group.addSubscriptionFilter('ToStream', {
    destination: new cdk.aws_logs_destinations.KinesisDestination(stream),
    filterPattern: logs.FilterPattern.allEvents(),
  });
  group.grantWrite(new cdk.aws_iam.ServicePrincipal('events.amazonaws.com'));
  new logs.QueryDefinition(stack, 'Latest', {
    queryDefinitionName: 'latest',
    queryString: new logs.QueryString({ limit: seconds }),
    logGroups: [group],
  });
  return { machine, errors: group.extractMetric('$.errors', 'Shop', 'Errors') };
}

const ACCESS_KEY = 'key-to-the-endpoint';

function forwarding(stack) {
  const roleArn = `arn:aws:iam::${stack.account}:role/forwarder`;
  new firehose.CfnDeliveryStream(stack, 'Forward', {
    httpEndpointDestinationConfiguration: {
      endpointConfiguration: { url: 'https://example.com/in', accessKey: ACCESS_KEY },
      s3Configuration: { roleArn, bucketArn: 'arn:aws:s3:::failed' },
    },
  });
}

const shop = (settings) => (stack) => {
  cdk.Tags.of(stack).add('team', settings.team);
  const { machine, errors } = workflow(stack, archive(stack, settings), settings);
  const limits = { threshold: settings.seconds, evaluationPeriods: 1 };
  const failed = machine.metricFailed().createAlarm(stack, 'Failed', { ...limits, alarmName: 'failed' });
  const doubled = new cloudwatch.MathExpression({ expression: '2 * errors', usingMetrics: { errors } });
  const noisy = doubled.createAlarm(stack, 'Noisy', limits);
  // The template does not say that this alarm needs the one called "failed".
  const byName = cloudwatch.AlarmRule.fromString('ALARM(failed)');
  new cloudwatch.CompositeAlarm(stack, 'Unwell', { alarmRule: cloudwatch.AlarmRule.anyOf(byName, noisy) });
  new cloudwatch.Dashboard(stack, 'Board', {
    dashboardName: 'shop',
    widgets: [[new cloudwatch.AlarmWidget({ alarm: failed, title: settings.team })]],
  });
};

async function everything() {
  const [watch, journal, steps] = [CloudWatch, CloudWatchLogs, SFN].map((Client) => sandbox.client(Client));
  const { MetricAlarms, CompositeAlarms } = await watch.describeAlarms({
    AlarmTypes: ['MetricAlarm', 'CompositeAlarm'],
  });
  return {
    alarms: MetricAlarms,
    composites: CompositeAlarms,
    dashboards: (await watch.listDashboards({})).DashboardEntries,
    groups: (await journal.describeLogGroups({})).logGroups,
    metricFilters: (await journal.describeMetricFilters({})).metricFilters,
    policies: (await journal.describeResourcePolicies({})).resourcePolicies,
    queries: (await journal.describeQueryDefinitions({})).queryDefinitions,
    machines: (await steps.listStateMachines({})).stateMachines,
    activities: (await steps.listActivities({})).activities,
    streams: (await kinesisOf(sandbox).listStreams({})).StreamNames,
    deliveryStreams: (await sandbox.client(Firehose).listDeliveryStreams({})).DeliveryStreamNames,
  };
}

async function expectArchive({ streams: [StreamName], deliveryStreams: [DeliveryStreamName] }, settings) {
  const [streams, journal] = [kinesisOf(sandbox), sandbox.client(CloudWatchLogs)];
  const { StreamDescriptionSummary: stream } = await streams.describeStreamSummary({ StreamName });
  const { StreamARN } = stream;
  expect(stream).toMatchObject({
    OpenShardCount: settings.shardCount,
    RetentionPeriodHours: 24 * settings.shardCount,
    KeyId: 'alias/aws/kinesis',
  });
  expect((await streams.listTagsForStream({ StreamName })).Tags).toEqual([{ Key: 'team', Value: settings.team }]);
  expect((await streams.listStreamConsumers({ StreamARN })).Consumers).toMatchObject([{ ConsumerName: 'reader' }]);
  const { subscriptionFilters } = await journal.describeSubscriptionFilters({ logGroupName: 'runs' });
  expect(subscriptionFilters).toMatchObject([{ destinationArn: StreamARN, filterPattern: '' }]);

  const { Source, Destinations } = (await sandbox.client(Firehose).describeDeliveryStream({ DeliveryStreamName }))
    .DeliveryStreamDescription;
  const { Prefix, CloudWatchLoggingOptions: logging } = Destinations[0].ExtendedS3DestinationDescription;
  expect(Source.KinesisStreamSourceDescription.KinesisStreamARN).toBe(StreamARN);
  expect(Prefix).toBe(settings.dataOutputPrefix ?? '');
  const { logStreams } = await journal.describeLogStreams({ logGroupName: logging.LogGroupName });
  expect(logStreams).toMatchObject([{ logStreamName: logging.LogStreamName }]);
}

async function expectShop(settings) {
  const live = await everything();
  await expectArchive(live, settings);
  const [{ stateMachineArn }] = live.machines;
  const { States } = JSON.parse((await sandbox.client(SFN).describeStateMachine({ stateMachineArn })).definition);
  expect(States).toMatchObject({
    Pause: { Seconds: settings.seconds },
    Review: { Resource: live.activities[0].activityArn },
  });

  const failed = live.alarms.find(({ AlarmName }) => AlarmName === 'failed');
  const noisy = live.alarms.find((alarm) => alarm !== failed);
  expect(failed).toMatchObject({ Threshold: settings.seconds, Dimensions: [{ Value: stateMachineArn }] });
  expect(noisy.Metrics[0].Expression).toBe('2 * errors');
  expect(live).toMatchObject({
    composites: [{ AlarmRule: `(ALARM(failed) OR ALARM("${noisy.AlarmArn}"))` }],
    metricFilters: [{ logGroupName: 'runs', metricTransformations: [{ metricValue: '$.errors' }] }],
    policies: [{ policyDocument: expect.stringContaining('log-group:runs:*') }],
    queries: [{ queryString: `limit ${settings.seconds}`, logGroupNames: ['runs'] }],
  });
  const { DashboardBody } = await sandbox.client(CloudWatch).getDashboard({ DashboardName: 'shop' });
  expect(JSON.parse(DashboardBody).widgets[0].properties).toMatchObject({
    title: settings.team,
    annotations: { alarms: [failed.AlarmArn] },
  });
}

test('a workflow, its archived logs and its alarms are deployed, updated and destroyed', async () => {
  const project = await newProject(sandbox);
  const first = { team: 'red', seconds: 5, shardCount: 1, dataOutputPrefix: 'events/' };
  await project.deploy(shop(first));
  await expectShop(first);
  expect(resourceWrites((await project.deploy()).calls)).toEqual([]);

  const second = { team: 'blue', seconds: 9, shardCount: 3 };
  const { calls } = await project.deploy(shop(second));
  await expectShop(second);
  expect(resourceWrites(calls).filter(({ operation }) => /^(Create|Delete|Register)/.test(operation))).toEqual([]);

  await project.destroy();
  expect(Object.values(await everything()).flat()).toEqual([]);
});

test("an HTTP endpoint's access key reaches Firehose, and neither state nor the terminal", async () => {
  const project = await newProject(sandbox);
  const { calls, output } = await project.deploy(forwarding);
  const { input } = calls.find(({ operation }) => operation === 'CreateDeliveryStream');
  expect(input.HttpEndpointDestinationConfiguration.EndpointConfiguration.AccessKey).toBe(ACCESS_KEY);
  expect(output + JSON.stringify(await project.state())).not.toContain(ACCESS_KEY);
});

import * as path from 'node:path';
import * as apigateway from 'aws-cdk-lib/aws-apigatewayv2';
import { HttpLambdaIntegration } from 'aws-cdk-lib/aws-apigatewayv2-integrations';
import * as dynamodb from 'aws-cdk-lib/aws-dynamodb';
import * as events from 'aws-cdk-lib/aws-events';
import * as targets from 'aws-cdk-lib/aws-events-targets';
import * as lambda from 'aws-cdk-lib/aws-lambda';
import { SqsEventSource } from 'aws-cdk-lib/aws-lambda-event-sources';
import * as logs from 'aws-cdk-lib/aws-logs';
import * as sns from 'aws-cdk-lib/aws-sns';
import * as sqs from 'aws-cdk-lib/aws-sqs';
import * as cdk from 'aws-cdk-lib/core';
import { Construct } from 'constructs';

const BY_DAY = 'ByDay';

/** Takes orders over HTTP, fulfils them from a queue and reports on them daily. */
export class ServerlessStack extends cdk.Stack {
  constructor(scope: Construct, id: string, props?: cdk.StackProps) {
    super(scope, id, props);

    const orders = new dynamodb.Table(this, 'Orders', {
      partitionKey: { name: 'id', type: dynamodb.AttributeType.STRING },
      billingMode: dynamodb.BillingMode.PAY_PER_REQUEST,
      removalPolicy: cdk.RemovalPolicy.DESTROY,
    });
    orders.addGlobalSecondaryIndex({
      indexName: BY_DAY,
      partitionKey: { name: 'day', type: dynamodb.AttributeType.STRING },
    });

    const failedOrders = new sqs.Queue(this, 'FailedOrders', { retentionPeriod: cdk.Duration.days(14) });
    const pendingOrders = new sqs.Queue(this, 'PendingOrders', {
      visibilityTimeout: cdk.Duration.minutes(1),
      deadLetterQueue: { queue: failedOrders, maxReceiveCount: 3 },
    });
    const notifications = new sns.Topic(this, 'Notifications');

    const ordersApi = this.addFunction('OrdersApi', 'orders-api', {
      TABLE_NAME: orders.tableName,
      QUEUE_URL: pendingOrders.queueUrl,
    });
    orders.grantReadWriteData(ordersApi);
    pendingOrders.grantSendMessages(ordersApi);

    const api = new apigateway.HttpApi(this, 'Api');
    const integration = new HttpLambdaIntegration('Orders', ordersApi);
    api.addRoutes({ path: '/orders', methods: [apigateway.HttpMethod.POST], integration });
    api.addRoutes({ path: '/orders/{id}', methods: [apigateway.HttpMethod.GET], integration });

    const fulfilOrder = this.addFunction('FulfilOrder', 'fulfil-order', {
      TABLE_NAME: orders.tableName,
      TOPIC_ARN: notifications.topicArn,
    });
    fulfilOrder.addEventSource(new SqsEventSource(pendingOrders, { reportBatchItemFailures: true }));
    orders.grantWriteData(fulfilOrder);
    notifications.grantPublish(fulfilOrder);

    const dailyReport = this.addFunction('DailyReport', 'daily-report', {
      TABLE_NAME: orders.tableName,
      INDEX_NAME: BY_DAY,
      TOPIC_ARN: notifications.topicArn,
    });
    orders.grantReadData(dailyReport);
    notifications.grantPublish(dailyReport);

    new events.Rule(this, 'EveryMorning', {
      schedule: events.Schedule.cron({ hour: '6', minute: '0' }),
      targets: [new targets.LambdaFunction(dailyReport)],
    });

    new cdk.CfnOutput(this, 'ApiUrl', { value: api.apiEndpoint });
    new cdk.CfnOutput(this, 'TableName', { value: orders.tableName });
    new cdk.CfnOutput(this, 'QueueUrl', { value: pendingOrders.queueUrl });
    new cdk.CfnOutput(this, 'TopicArn', { value: notifications.topicArn });
  }

  private addFunction(id: string, folder: string, environment: Record<string, string>): lambda.Function {
    return new lambda.Function(this, id, {
      runtime: lambda.Runtime.NODEJS_24_X,
      handler: 'index.handler',
      code: lambda.Code.fromAsset(path.join(__dirname, '..', 'functions', folder)),
      timeout: cdk.Duration.seconds(10),
      environment,
      // The log group that CDK would add is retained when the stack is destroyed.
      logGroup: new logs.LogGroup(this, `${id}Logs`, {
        retention: logs.RetentionDays.ONE_WEEK,
        removalPolicy: cdk.RemovalPolicy.DESTROY,
      }),
    });
  }
}

// An app of any size, made of small services as CDK's own constructs write them.
import * as dynamodb from 'aws-cdk-lib/aws-dynamodb';
import * as lambda from 'aws-cdk-lib/aws-lambda';
import { SqsEventSource } from 'aws-cdk-lib/aws-lambda-event-sources';
import * as logs from 'aws-cdk-lib/aws-logs';
import * as sns from 'aws-cdk-lib/aws-sns';
import { SqsSubscription } from 'aws-cdk-lib/aws-sns-subscriptions';
import * as sqs from 'aws-cdk-lib/aws-sqs';
import { App, Duration, Stack } from 'aws-cdk-lib/core';
import { Construct } from 'constructs';

export const STACKS = 10;
const RESOURCES_PER_SERVICE = 10;

/** A topic feeds a queue, whose function writes a table and reads that of a service in the stack before. */
function addService(scope: Construct, upstream: dynamodb.Table | undefined, timeout: Duration): dynamodb.Table {
  const table = new dynamodb.Table(scope, 'Table', {
    partitionKey: { name: 'id', type: dynamodb.AttributeType.STRING },
    billingMode: dynamodb.BillingMode.PAY_PER_REQUEST,
  });
  const queue = new sqs.Queue(scope, 'Queue');
  new sns.Topic(scope, 'Topic').addSubscription(new SqsSubscription(queue));
  const worker = new lambda.Function(scope, 'Worker', {
    runtime: lambda.Runtime.NODEJS_24_X,
    handler: 'index.handler',
    code: lambda.Code.fromInline(`exports.handler = async () => ${JSON.stringify(scope.node.path)};`),
    environment: { TABLE: table.tableName, ...(upstream && { UPSTREAM: upstream.tableName }) },
    logGroup: new logs.LogGroup(scope, 'Logs'),
    timeout,
  });
  worker.addEventSource(new SqsEventSource(queue));
  table.grantReadWriteData(worker);
  upstream?.grantReadData(worker);
  return table;
}

/** `edited` changes one function in each stack. */
export function synthesizeLargeApp(outdir: string, resources: number, edited: boolean): void {
  // aws-cdk-lib's own validation would take minutes, and is no part of what is measured.
  process.env.CDK_VALIDATION = 'false';
  const context = { 'aws:cdk:enable-path-metadata': true, '@aws-cdk/core:stackResourceLimit': 0 };
  const app = new App({ outdir, context, stackTraces: false });
  let upstream: dynamodb.Table[] = [];
  for (let number = 0; number < STACKS; number++) {
    const stack = new Stack(app, `Part${number}`);
    upstream = Array.from({ length: resources / STACKS / RESOURCES_PER_SERVICE }, (_, i) =>
      addService(new Construct(stack, `Service${i}`), upstream[i], Duration.seconds(edited && i === 0 ? 20 : 10)),
    );
  }
  app.synth({ skipValidation: true });
}

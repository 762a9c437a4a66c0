import { DynamoDBClient, paginateQuery } from '@aws-sdk/client-dynamodb';
import { PublishCommand, SNSClient } from '@aws-sdk/client-sns';

const { TABLE_NAME, INDEX_NAME, TOPIC_ARN } = process.env;
const DAY = 24 * 60 * 60 * 1000;
const client = new DynamoDBClient();
const sns = new SNSClient();

export async function handler({ time }) {
  const yesterday = new Date(Date.parse(time) - DAY).toISOString().slice(0, 10);
  const query = {
    TableName: TABLE_NAME,
    IndexName: INDEX_NAME,
    KeyConditionExpression: '#day = :day',
    ExpressionAttributeNames: { '#day': 'day' },
    ExpressionAttributeValues: { ':day': { S: yesterday } },
    Select: 'COUNT',
  };
  let orders = 0;
  for await (const page of paginateQuery({ client }, query)) orders += page.Count;
  await sns.send(new PublishCommand({ TopicArn: TOPIC_ARN, Message: `Orders placed on ${yesterday}: ${orders}` }));
}

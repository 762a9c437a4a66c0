import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { PublishCommand, SNSClient } from '@aws-sdk/client-sns';
import { DynamoDBDocumentClient, UpdateCommand } from '@aws-sdk/lib-dynamodb';

const { TABLE_NAME, TOPIC_ARN } = process.env;
const documents = DynamoDBDocumentClient.from(new DynamoDBClient());
const sns = new SNSClient();

async function fulfil(id) {
  await documents.send(
    new UpdateCommand({
      TableName: TABLE_NAME,
      Key: { id },
      ConditionExpression: 'attribute_exists(id)',
      UpdateExpression: 'SET stage = :stage',
      ExpressionAttributeValues: { ':stage': 'fulfilled' },
    }),
  );
  await sns.send(new PublishCommand({ TopicArn: TOPIC_ARN, Message: `Order ${id} is on its way` }));
}

export async function handler({ Records }) {
  const batchItemFailures = [];
  for (const { messageId, body } of Records) {
    try {
      await fulfil(body);
    } catch (error) {
      console.error(`Could not fulfil order ${body}`, error);
      batchItemFailures.push({ itemIdentifier: messageId });
    }
  }
  return { batchItemFailures };
}

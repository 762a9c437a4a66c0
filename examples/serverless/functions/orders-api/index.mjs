import { randomUUID } from 'node:crypto';
import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { SendMessageCommand, SQSClient } from '@aws-sdk/client-sqs';
import { DynamoDBDocumentClient, GetCommand, PutCommand } from '@aws-sdk/lib-dynamodb';

const { TABLE_NAME, QUEUE_URL } = process.env;
const documents = DynamoDBDocumentClient.from(new DynamoDBClient());
const sqs = new SQSClient();

const reply = (statusCode, body) => ({
  statusCode,
  headers: { 'content-type': 'application/json' },
  body: JSON.stringify(body),
});

function bodyOf({ body = '', isBase64Encoded }) {
  try {
    return JSON.parse(Buffer.from(body, isBase64Encoded ? 'base64' : 'utf8').toString());
  } catch {
    return undefined;
  }
}

async function placeOrder(request) {
  const { item, quantity } = bodyOf(request) ?? {};
  if (typeof item !== 'string' || !Number.isSafeInteger(quantity) || quantity < 1) {
    return reply(400, { message: 'Send JSON such as {"item": "teapot", "quantity": 2}' });
  }
  const order = { id: randomUUID(), day: new Date().toISOString().slice(0, 10), item, quantity, stage: 'placed' };
  await documents.send(new PutCommand({ TableName: TABLE_NAME, Item: order }));
  await sqs.send(new SendMessageCommand({ QueueUrl: QUEUE_URL, MessageBody: order.id }));
  return reply(201, order);
}

async function showOrder(id) {
  const { Item } = await documents.send(new GetCommand({ TableName: TABLE_NAME, Key: { id } }));
  return Item ? reply(200, Item) : reply(404, { message: 'No such order' });
}

export const handler = (request) =>
  request.routeKey === 'POST /orders' ? placeOrder(request) : showOrder(request.pathParameters.id);

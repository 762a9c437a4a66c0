import { randomUUID } from 'node:crypto';
import { DynamoDBClient, GetItemCommand, PutItemCommand } from '@aws-sdk/client-dynamodb';
import { SendMessageCommand, SQSClient } from '@aws-sdk/client-sqs';

const { TABLE_NAME, QUEUE_URL } = process.env;
const dynamodb = new DynamoDBClient();
const sqs = new SQSClient();

const reply = (statusCode, body) => ({
  statusCode,
  headers: { 'content-type': 'application/json' },
  body: JSON.stringify(body),
});

const mapValues = (object, change) => Object.fromEntries(Object.entries(object).map(([k, v]) => [k, change(v)]));
const toItem = (order) => mapValues(order, (value) => (typeof value === 'number' ? { N: `${value}` } : { S: value }));
const toOrder = (item) => mapValues(item, ({ S, N }) => S ?? Number(N));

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
  await dynamodb.send(new PutItemCommand({ TableName: TABLE_NAME, Item: toItem(order) }));
  await sqs.send(new SendMessageCommand({ QueueUrl: QUEUE_URL, MessageBody: order.id }));
  return reply(201, order);
}

async function showOrder(id) {
  const { Item } = await dynamodb.send(new GetItemCommand({ TableName: TABLE_NAME, Key: toItem({ id }) }));
  return Item ? reply(200, toOrder(Item)) : reply(404, { message: 'No such order' });
}

export const handler = (request) =>
  request.routeKey === 'POST /orders' ? placeOrder(request) : showOrder(request.pathParameters.id);

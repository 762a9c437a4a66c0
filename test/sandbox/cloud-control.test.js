import { setTimeout } from 'node:timers/promises';
import { CloudControl } from '@aws-sdk/client-cloudcontrol';
import { CloudFormation } from '@aws-sdk/client-cloudformation';
import { SQS } from '@aws-sdk/client-sqs';
import { expect, test } from 'vitest';
import { environmentOf } from '../../src/core/environment.ts';
import { withAttributes } from '../../src/sandbox/cloud-control/attributes.ts';
import { identifierOf, valueAt } from '../../src/sandbox/cloud-control/model.ts';
import { SERVICES } from '../../src/schema/generated/index.ts';
import { ACCOUNT } from '../support/aws.js';
import { useSandbox } from '../support/sandbox.js';

const sandbox = useSandbox();

function typeCalled(TypeName) {
  const client = sandbox.client(CloudControl);
  async function ended(request) {
    let event = (await request).ProgressEvent;
    while (event.OperationStatus === 'IN_PROGRESS') {
      await setTimeout(Math.max(10, event.RetryAfter - Date.now()));
      event = (await client.getResourceRequestStatus({ RequestToken: event.RequestToken })).ProgressEvent;
    }
    return event;
  }
  const start = (model, ClientToken) =>
    client.createResource({ TypeName, DesiredState: JSON.stringify(model), ClientToken });
  return {
    start,
    ended,
    create: (model, token) => ended(start(model, token)),
    update: (Identifier, ...patch) =>
      ended(client.updateResource({ TypeName, Identifier, PatchDocument: JSON.stringify(patch) })),
    delete: (Identifier) => ended(client.deleteResource({ TypeName, Identifier })),
    read: async (Identifier) =>
      JSON.parse((await client.getResource({ TypeName, Identifier })).ResourceDescription.Properties),
    list: async () =>
      (await client.listResources({ TypeName })).ResourceDescriptions.map(({ Identifier }) => Identifier),
  };
}

const refused = (call, name, message = /./) =>
  expect(call).rejects.toMatchObject({ name, message: expect.stringMatching(message) });

test('a model and a patch are held to the schema', async () => {
  const functions = typeCalled('AWS::CloudFront::Function');
  const model = { Name: 'edge', FunctionCode: 'x', FunctionConfig: { Comment: '', Runtime: 'cloudfront-js-2.0' } };
  await refused(functions.start({ ...model, Name: undefined }), 'ValidationException', /required key \[Name\]/);
  await refused(functions.start({ ...model, Colour: 1 }), 'ValidationException', /extraneous key \[Colour\]/);
  await refused(functions.start({ ...model, AutoPublish: 'true' }), 'ValidationException', /expected type: Boolean/);
  await refused(functions.start({ ...model, Stage: 'LIVE' }), 'ValidationException', /readOnly/);

  const { Identifier: arn } = await functions.create({ ...model, AutoPublish: true });
  expect(arn).toBe(`arn:aws:cloudfront::${ACCOUNT}:function/edge`);
  const live = await functions.read(arn);
  expect(live).toMatchObject({ ...model, FunctionARN: arn, FunctionMetadata: { FunctionARN: arn } });
  expect(live).not.toHaveProperty('AutoPublish');
  expect(await functions.create(model)).toMatchObject({ ErrorCode: 'AlreadyExists' });

  const change = (op, path, value) => functions.update(arn, { op, path, value });
  await refused(change('replace', '/AutoPublish', false), 'ValidationException', /only be updated using 'add'/);
  await refused(change('add', '/Name', 'other'), 'NotUpdatableException', /createOnly/);
  await refused(change('remove', '/Tags'), 'ValidationException', /no such path/);
  await refused(change('remove', '/FunctionCode'), 'ValidationException', /required key/);
  await change('replace', '/FunctionConfig/Comment', 'new');
  expect(await functions.read(arn)).toEqual({ ...live, FunctionConfig: { ...model.FunctionConfig, Comment: 'new' } });

  expect(await functions.delete(arn)).toMatchObject({ OperationStatus: 'SUCCESS' });
  expect(await functions.delete(arn)).toMatchObject({ ErrorCode: 'NotFound' });
  await refused(functions.read(arn), 'ResourceNotFoundException');
});

test('a request takes time, is known by its token, and can fail after making something', async () => {
  const groups = typeCalled('AWS::Athena::WorkGroup');
  const model = { Name: 'slow', Description: 'sandbox-delay:create:1 sandbox-fail:create:NotStabilized' };
  const first = await groups.start(model, 'token');
  expect(first.ProgressEvent).toMatchObject({ OperationStatus: 'IN_PROGRESS', Identifier: 'slow' });
  expect(first.ProgressEvent.RetryAfter - first.ProgressEvent.EventTime).toBeGreaterThan(900);
  await refused(groups.delete('slow'), 'ConcurrentOperationException');
  await refused(groups.start({ Name: 'other' }, 'token'), 'ClientTokenConflictException');
  const { RequestToken } = first.ProgressEvent;
  expect(await groups.create(model, 'token')).toMatchObject({ RequestToken, ErrorCode: 'NotStabilized' });
  expect(await groups.list()).toEqual(['slow']);
  await refused(
    groups.start({ Name: 'a', Description: 'sandbox-fail:make' }),
    'ValidationException',
    /Write sandbox-fail/,
  );
});

test("a type with a direct provider is one resource to Cloud Control and to its service's API", async () => {
  const [queues, sqs] = [typeCalled('AWS::SQS::Queue'), sandbox.client(SQS)];
  const { QueueUrl } = await sqs.createQueue({ QueueName: 'direct', Attributes: { DelaySeconds: '3' } });
  expect(await queues.read(QueueUrl)).toMatchObject({
    DelaySeconds: 3,
    Arn: `arn:aws:sqs:us-east-1:${ACCOUNT}:direct`,
  });
  expect(await queues.update(QueueUrl, { op: 'add', path: '/DelaySeconds', value: 4 })).toMatchObject({
    OperationStatus: 'SUCCESS',
  });
  expect((await sqs.getQueueAttributes({ QueueUrl, AttributeNames: ['All'] })).Attributes.DelaySeconds).toBe('4');
  expect(await queues.create({ QueueName: 'direct' })).toMatchObject({ ErrorCode: 'AlreadyExists' });
  const { Identifier } = await queues.create({});
  await queues.delete(QueueUrl);
  expect((await sqs.listQueues({})).QueueUrls).toEqual([Identifier]);
});

test('the registry and Cloud Control agree on what can be provisioned', async () => {
  const describe = (TypeName) => sandbox.client(CloudFormation).describeType({ Type: 'RESOURCE', TypeName });
  const { Schema, ProvisioningType } = await describe('AWS::CloudFront::Function');
  expect(ProvisioningType).toBe('FULLY_MUTABLE');
  expect(JSON.parse(Schema).writeOnlyProperties).toContain('/properties/AutoPublish');
  expect((await describe('AWS::IAM::Policy')).ProvisioningType).toBe('NON_PROVISIONABLE');
  await refused(typeCalled('AWS::IAM::Policy').start({}), 'UnsupportedActionException');
  await refused(describe('AWS::No::Such'), 'TypeNotFoundException');
  await refused(typeCalled('AWS::No::Such').start({}), 'TypeNotFoundException');
});

test('every provisionable type gets an identifier, a Ref, its attributes and well-formed ARNs', async () => {
  const services = await Promise.all(Object.values(SERVICES).map((load) => load()));
  const schemas = services.flatMap((module) => JSON.parse(module.default)).filter((schema) => schema.provisionable);
  expect(schemas.length).toBeGreaterThan(1000);
  const faults = schemas.flatMap((schema) => {
    const model = withAttributes(schema, environmentOf(ACCOUNT, 'eu-west-1'), {});
    const assigned = Object.keys(schema.attributes).filter(
      (name) => !(name.split('.')[0] in schema.properties.members),
    );
    const isWrong = (name) => {
      const value = valueAt(model, name);
      return (
        value === undefined ||
        (/arn$/i.test(name) && typeof value === 'string' && !/^arn:aws:[\w-]+:[^:$]*:[^:$]*:[^$]+$/.test(value))
      );
    };
    return [
      ...(identifierOf(schema, model) ? [] : ['identifier']),
      ...[...assigned, ...(schema.refIdentifier ?? [])].filter(isWrong),
    ].map((name) => `${schema.type} ${name}`);
  });
  expect(faults).toEqual([]);
});

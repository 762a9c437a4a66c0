// Providers as a user would write them, with an SDK client of their own. Both keep a text in an SSM parameter.
import { SSM } from '@aws-sdk/client-ssm';

/** Each operation that was called, in order. */
export const operations = [];

function ssm(operation, { region, credentials, endpoint }) {
  operations.push(operation);
  return new SSM({ region, credentials, endpoint });
}

const unlessAbsent = (call) =>
  call.catch((error) => (error.name === 'ParameterNotFound' ? undefined : Promise.reject(error)));

async function get(operation, request, Name) {
  const found = await unlessAbsent(ssm(operation, request).getParameter({ Name }, { abortSignal: request.signal }));
  return found?.Parameter;
}

async function put(operation, request, Name) {
  const { Value } = request.properties;
  await ssm(operation, request).putParameter({ Name, Value, Type: 'String', Overwrite: true });
}

const shared = {
  name: { property: 'Name', maxLength: 60 },
  async create(request) {
    await put('create', request, request.name);
    return { id: request.name };
  },
  find: async (request) => (await get('find', request, request.name)) && { id: request.name },
  update: (request) => put('update', request, request.id),
  async read(request) {
    const parameter = await get('read', request, request.id);
    return parameter && { properties: { ...request.properties, Value: parameter.Value } };
  },
  delete: (request) => unlessAbsent(ssm('delete', request).deleteParameter({ Name: request.id })),
};

export const note = {
  ...shared,
  type: 'Acme::Notes::Note',
  properties: { Name: { type: 'string' }, Value: { type: 'string', required: true }, Shelf: { type: 'integer' } },
  attributes: { Version: 'changing' },
  replacedBy: ['Shelf'],
  stateful: true,
  settle: async (request) => ({ attributes: { Version: `v${(await get('settle', request, request.id)).Version}` } }),
};

/** Differs from crowfly's own in a way that shows. */
export const shoutingParameter = {
  ...shared,
  type: 'AWS::SSM::Parameter',
  create: (request) => shared.create({ ...request, properties: { Value: request.properties.Value.toUpperCase() } }),
};

export default [note, shoutingParameter];

import {
  CreateRequestValidatorCommand,
  CreateRequestValidatorRequest$,
  DeleteRequestValidatorCommand,
  GetRequestValidatorCommand,
  GetRequestValidatorsCommand,
  type RequestValidator as LiveValidator,
  UpdateRequestValidatorCommand,
} from '@aws-sdk/client-api-gateway';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { apiGateway } from '../../aws/services/api-gateway.ts';
import { sameJson } from '../../core/json.ts';
import type { RequestValidator, RequestValidatorAttribute } from '../../schema/generated/aws-apigateway.ts';
import { defineProvider } from '../define.ts';
import { toApi } from '../parts/casing.ts';
import type { Physical } from '../provider.ts';
import { allItems, idsOf, inEveryApi, itsApi, joinedId, partsOf } from './apis.ts';
import { patched, scalar } from './patches.ts';

function addressOf(id: string) {
  const [restApiId, requestValidatorId] = partsOf(id);
  return { restApiId, requestValidatorId };
}

function identify(restApiId: string, live: LiveValidator): Physical<RequestValidatorAttribute> {
  const RequestValidatorId = present(live.id, "the validator's id");
  return { id: joinedId(restApiId, RequestValidatorId), ref: RequestValidatorId, attributes: { RequestValidatorId } };
}

const propertiesOf = (RestApiId: string, live: LiveValidator): RequestValidator => ({
  RestApiId,
  Name: live.name,
  ValidateRequestBody: live.validateRequestBody ?? false,
  ValidateRequestParameters: live.validateRequestParameters ?? false,
});

const validatorsOf = (aws: Aws, restApiId: string) =>
  allItems(aws, (page) => new GetRequestValidatorsCommand({ restApiId, ...page }));

const settings = patched<RequestValidator>(
  {
    ValidateRequestBody: scalar('/validateRequestBody', false),
    ValidateRequestParameters: scalar('/validateRequestParameters', false),
  },
  {
    async send(patchOperations, { aws, id }) {
      await aws.send(apiGateway, new UpdateRequestValidatorCommand({ ...addressOf(id), patchOperations }));
    },
  },
);

export const requestValidator = defineProvider<RequestValidator, RequestValidatorAttribute>({
  type: 'AWS::ApiGateway::RequestValidator',
  identity: { by: 'assignment', property: 'Name', generated: { maxLength: 128 } },
  ref: 'accepted',
  attributes: { RequestValidatorId: { from: 'accepted' } },
  createdWith: ['Name', 'RestApiId', ...settings.properties],
  facets: [settings],
  deletedWith: itsApi,

  async create({ aws, name, properties }) {
    const request = { ...properties, Name: name };
    const command = new CreateRequestValidatorCommand(toApi(CreateRequestValidatorRequest$, request));
    return identify(properties.RestApiId, await aws.send(apiGateway, command));
  },

  async read({ aws, id }) {
    const address = addressOf(id);
    const live = await aws.sendIfExists(apiGateway, new GetRequestValidatorCommand(address));
    return live && { ...identify(address.restApiId, live), properties: propertiesOf(address.restApiId, live) };
  },

  // It has no tag or token, and a given name need not be unique.
  async find({ aws, heldByAnother, name, properties }) {
    const { RestApiId } = properties;
    const wanted = { ...propertiesOf(RestApiId, { name }), ...properties };
    return (await validatorsOf(aws, RestApiId))
      .filter((live) => sameJson(propertiesOf(RestApiId, live), wanted))
      .map((live) => identify(RestApiId, live))
      .find(({ id }) => !heldByAnother(id));
  },

  list: ({ aws }) =>
    inEveryApi(aws, async (restApiId) =>
      idsOf(await validatorsOf(aws, restApiId)).map((id) => joinedId(restApiId, id)),
    ),

  async delete({ aws, id }) {
    await aws.sendIfExists(apiGateway, new DeleteRequestValidatorCommand(addressOf(id)));
  },
});

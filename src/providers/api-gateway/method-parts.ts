// What hangs on a method: its responses, its integration and the integration's responses.
import {
  DeleteIntegrationCommand,
  DeleteIntegrationResponseCommand,
  DeleteMethodResponseCommand,
  PutIntegrationCommand,
  PutIntegrationRequest$,
  PutIntegrationResponseCommand,
  PutIntegrationResponseRequest$,
  PutMethodResponseCommand,
} from '@aws-sdk/client-api-gateway';
import { tolerating } from '../../aws/aws-error.ts';
import { apiGateway } from '../../aws/services/api-gateway.ts';
import { CrowflyError } from '../../core/errors.ts';
import { mapValues } from '../../core/json.ts';
import type { Method } from '../../schema/generated/aws-apigateway.ts';
import { toApi } from '../parts/casing.ts';
import { compareLists, facetsOf } from '../parts/facets.ts';
import type { Change } from '../provider.ts';
import { partsOf } from './apis.ts';

const facets = facetsOf<Method>();
const statusOf = ({ StatusCode }: { StatusCode: string }) => StatusCode;

export function addressOf(id: string) {
  const [restApiId, resourceId, httpMethod] = partsOf(id);
  return { restApiId, resourceId, httpMethod };
}

/** Whether each parameter is required, which a template may write as text. */
export function requiredFlags(parameters: Record<string, boolean | string>): Record<string, boolean> {
  return mapValues(parameters, (flag, name) => {
    if (/^(true|false)$/i.test(String(flag))) return /^true$/i.test(String(flag));
    throw new CrowflyError({
      code: 'invalid-property',
      summary: `parameter ${name} is neither true nor false: ${flag}`,
      next: "say whether it is required; a mapping belongs in the integration's parameters.",
    });
  });
}

async function removeIntegration({ aws, id, previous }: Change<Method>): Promise<void> {
  if (previous.Integration) await aws.sendIfExists(apiGateway, new DeleteIntegrationCommand(addressOf(id)));
}

/** An integration maps the method's parameters, and those cannot go while it does. No stage sees this gap. */
export const detachIntegration = facets.together(['MethodResponses', 'RequestParameters'], removeIntegration);

const removeResponse = ({ StatusCode: statusCode }: { StatusCode: string }, { aws, id }: Change<Method>) =>
  aws.sendIfExists(apiGateway, new DeleteMethodResponseCommand({ ...addressOf(id), statusCode }));

export const methodResponses = facets.members('MethodResponses', {
  key: statusOf,
  async put(response, change) {
    const request = {
      ...addressOf(change.id),
      statusCode: response.StatusCode,
      responseModels: response.ResponseModels,
      responseParameters: response.ResponseParameters && requiredFlags(response.ResponseParameters),
    };
    const put = () => change.aws.send(apiGateway, new PutMethodResponseCommand(request));
    if (await tolerating(put(), 'ConflictException', /already exists/)) return;
    await removeResponse(response, change);
    await put();
  },
  remove: removeResponse,
});

/** It follows the method's responses, which its own need. */
export const integration = facets.together(['Integration', ...detachIntegration.properties], async (change) => {
  const { aws, id, previous, properties } = change;
  if (!properties.Integration) return removeIntegration(change);
  const address = addressOf(id);
  const { IntegrationResponses: responses = [], ...settings } = properties.Integration;
  await aws.send(apiGateway, new PutIntegrationCommand(toApi(PutIntegrationRequest$, { ...settings, ...address })));

  // AWS does not say whether the put keeps the old responses, so this is right either way.
  const { removed } = compareLists(previous.Integration?.IntegrationResponses ?? [], responses, statusOf);
  for (const statusCode of removed.map(statusOf)) {
    await aws.sendIfExists(apiGateway, new DeleteIntegrationResponseCommand({ ...address, statusCode }));
  }
  for (const response of responses) {
    const command = new PutIntegrationResponseCommand(
      toApi(PutIntegrationResponseRequest$, { ...response, ...address }),
    );
    await aws.send(apiGateway, command);
  }
});

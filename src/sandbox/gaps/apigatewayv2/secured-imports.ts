// moto imports a definition's routes without their security, so such an API must not be served.
import type * as Gateway from '@aws-sdk/client-apigatewayv2';
import type { GapCall, HostedGaps } from '../gap.ts';

/** The ids of the APIs whose definition has a security scheme. */
export class SecuredImports extends Set<string | undefined> {}

export const securedImportGaps: HostedGaps = (host) => {
  async function noting({ input, forward }: GapCall<Gateway.ImportApiRequest, Gateway.Api>) {
    const api = await forward();
    const secured = host.shared(SecuredImports);
    if (/\b(securitySchemes|x-amazon-apigateway-auth)\b/.test(input.Body ?? '')) secured.add(api.ApiId);
    else secured.delete(api.ApiId);
    return api;
  }
  return { ImportApi: noting, ReimportApi: noting };
};

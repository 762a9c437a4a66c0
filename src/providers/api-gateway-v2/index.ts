import { apiMapping } from './api-mapping.ts';
import { api } from './api.ts';
import { authorizer } from './authorizer.ts';
import { deployment } from './deployment.ts';
import { domainName } from './domain-name.ts';
import { integrationResponse } from './integration-response.ts';
import { integration } from './integration.ts';
import { model } from './model.ts';
import { routeResponse } from './route-response.ts';
import { route } from './route.ts';
import { stage } from './stage.ts';
import { vpcLink } from './vpc-link.ts';

export const providers = [
  api,
  apiMapping,
  authorizer,
  deployment,
  domainName,
  integration,
  integrationResponse,
  model,
  route,
  routeResponse,
  stage,
  vpcLink,
];

import { association } from './association.ts';
import { authorizationRule } from './authorization-rule.ts';
import { endpoint } from './endpoint.ts';
import { vpnRoute } from './route.ts';

export const clientVpnProviders = [endpoint, association, vpnRoute, authorizationRule];

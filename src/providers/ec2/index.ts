import { clientVpnProviders } from './client-vpn/index.ts';
import { networkProviders } from './network/index.ts';
import { securityProviders } from './security/index.ts';

export const providers = [...networkProviders, ...securityProviders, ...clientVpnProviders];

import { clientVpnProviders } from './client-vpn/index.ts';
import { computeProviders } from './compute/index.ts';
import { networkProviders } from './network/index.ts';
import { securityProviders } from './security/index.ts';

export const providers = [...networkProviders, ...securityProviders, ...computeProviders, ...clientVpnProviders].map(
  (provider) => ({ ...provider, showsLate: true }),
);

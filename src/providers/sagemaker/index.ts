import { endpointConfig } from './endpoint-config.ts';

export const providers = [endpointConfig];

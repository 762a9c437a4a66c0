import { domain } from './domain.ts';

export const providers = [domain];

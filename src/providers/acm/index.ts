import { certificate } from './certificate.ts';

export const providers = [certificate];

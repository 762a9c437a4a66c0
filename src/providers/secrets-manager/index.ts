import { secret } from './secret.ts';

export const providers = [secret];

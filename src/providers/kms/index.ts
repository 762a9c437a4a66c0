import { alias } from './alias.ts';
import { key } from './key.ts';

export const providers = [key, alias];

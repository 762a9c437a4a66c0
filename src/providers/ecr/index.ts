import { repository } from './repository.ts';

export const providers = [repository];

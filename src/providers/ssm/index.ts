import { parameter } from './parameter.ts';

export const providers = [parameter];

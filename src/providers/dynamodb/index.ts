import { table } from './table.ts';

export const providers = [table];

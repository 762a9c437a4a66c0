import { globalTable } from './global-table/provider.ts';
import { table } from './table.ts';

export const providers = [table, globalTable];

import { database } from './database.ts';
import { securityConfiguration } from './security-configuration.ts';
import { table } from './table.ts';

export const providers = [database, table, securityConfiguration];

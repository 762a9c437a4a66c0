export { MigrationMode } from './ecs-service.ts';
export type { SchemaCheck } from './gate/check.ts';
export { commandCheck } from './gate/command-check.ts';
export type { CommandCheckOptions } from './gate/command-check.ts';
export type { GatedDatabase } from './gate/database.ts';
export { prismaCheck } from './gate/prisma-check.ts';
export type { PrismaCheckOptions } from './gate/prisma-check.ts';
export { SchemaGate } from './gate/schema-gate.ts';
export type { SchemaGateProps } from './gate/schema-gate.ts';

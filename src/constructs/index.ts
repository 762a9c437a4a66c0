export { MigrationMode } from './ecs-service.ts';

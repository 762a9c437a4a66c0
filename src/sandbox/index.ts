export { sandboxStatus, startSandbox, stopSandbox } from './daemon/commands.ts';
export type { SandboxOptions, SandboxStatus, StartedSandbox, StartOptions } from './daemon/commands.ts';
export { sandboxEnvironment, type EnvironmentChange } from './environment.ts';
export { motoAvailability } from './moto/availability.ts';

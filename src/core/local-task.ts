// ECS tasks that are to run on this machine, with every value resolved. Times are in milliseconds.
import type { ContainerImage, Variables } from './local-code.ts';

export const CONDITIONS = ['START', 'COMPLETE', 'SUCCESS', 'HEALTHY'] as const;
export type Condition = (typeof CONDITIONS)[number];

export interface HealthCheck {
  readonly command: readonly string[];
  readonly interval: number;
  readonly timeout: number;
  readonly retries: number;
  readonly startPeriod: number;
}

export interface Port {
  readonly container: number;
  /** Absent to let Docker choose. */
  readonly host?: number;
  readonly protocol: string;
}

export interface Container {
  readonly name: string;
  readonly image: ContainerImage;
  readonly essential: boolean;
  readonly entryPoint: readonly string[];
  readonly command: readonly string[];
  readonly environment: Variables;
  /** Variables too, whose values are never shown. */
  readonly secrets: Variables;
  readonly user?: string;
  readonly workingDirectory?: string;
  readonly readOnly: boolean;
  readonly init: boolean;
  readonly ports: readonly Port[];
  readonly mounts: readonly { readonly volume: string; readonly path: string; readonly readOnly: boolean }[];
  readonly volumesFrom: readonly { readonly container: string; readonly readOnly: boolean }[];
  readonly dependsOn: readonly { readonly container: string; readonly condition: Condition }[];
  readonly healthCheck?: HealthCheck;
  /** How long others wait for it to meet their condition. */
  readonly startTimeout?: number;
  readonly stopTimeout: number;
}

export interface Task {
  /** Its construct path. */
  readonly path: string;
  /** Each comes after those that it depends on. */
  readonly containers: readonly Container[];
}

export interface HookMigration {
  readonly task: Task;
  readonly when: 'before' | 'after';
  readonly timeout?: number;
}

export interface Service {
  readonly task: Task;
  readonly replicas: number;
  readonly migration?: HookMigration;
}

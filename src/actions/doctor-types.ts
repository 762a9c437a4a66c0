import type { CommonOptions } from './options.ts';

export type DoctorOptions = CommonOptions;

export interface Finding {
  readonly check: 'settings' | 'region' | 'credentials' | 'state-bucket' | 'asset-bucket' | 'docker' | 'sandbox';
  /** Only a `problem` would stop a deploy. */
  readonly status: 'ok' | 'warning' | 'problem' | 'skipped';
  readonly summary: string;
  readonly detail?: string;
  readonly next?: string;
}

import type { Problem } from '../../core/errors.ts';
import type { CommonOptions } from '../options.ts';

export interface GcOptions extends CommonOptions {
  /** Milliseconds since an asset's upload, or an image's last pull. Default: 30 days. */
  readonly olderThan?: number;
  /** Further buckets whose stacks use this account's assets. */
  readonly alsoStateBucket?: readonly string[];
  readonly yes?: boolean;
  readonly dryRun?: boolean;
}

export interface UnusedAsset {
  readonly kind: 'file' | 'image';
  /** `bucket/key` or `repository:tag`. */
  readonly address: string;
  readonly bytes: number;
  /** Its upload or last pull, in milliseconds since the epoch. */
  readonly touchedAt: number;
  /** `remaining`: it was to be deleted, and was not. */
  readonly status: 'found' | 'deleted' | 'remaining';
}

export interface GcResult {
  readonly status: 'succeeded' | 'partial';
  readonly region: string;
  /** Those whose states were read. */
  readonly stateBuckets: readonly string[];
  readonly assets: readonly UnusedAsset[];
  /** How many assets stay, by the reason. */
  readonly kept: { readonly inUse: number; readonly tooNew: number };
  readonly problems: readonly Problem[];
}

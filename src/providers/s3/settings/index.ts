import { accessControl, ownership, publicAccessBlock } from './access.ts';
import { lifecycle } from './lifecycle.ts';
import { logging } from './logging.ts';
import { notifications } from './notifications.ts';
import { objectLock } from './object-lock.ts';
import { replication } from './replication.ts';
import { analytics, inventory, metrics } from './reports.ts';
import type { Setting } from './setting.ts';
import { defaultStorageClass, encryption, intelligentTiering, versioning } from './storage.ts';
import { tags } from './tags.ts';
import { acceleration, cors, website } from './web.ts';

/**
 * In the order that S3 needs. ACLs can be turned off only once they grant nothing, and grant something only once they
 * are on and unblocked. Replication and Object Lock need versioning. Notifications come last, because they wait for
 * their destinations.
 */
export const SETTINGS: readonly Setting[] = [
  encryption,
  defaultStorageClass,
  accessControl.early,
  ownership,
  publicAccessBlock,
  accessControl.late,
  replication.early,
  versioning,
  objectLock,
  replication.late,
  tags,
  logging,
  lifecycle,
  intelligentTiering,
  cors,
  website,
  acceleration,
  analytics,
  inventory,
  metrics,
  notifications,
];

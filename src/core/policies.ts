export const DELETION_POLICIES = ['Delete', 'Retain', 'RetainExceptOnCreate', 'Snapshot'] as const;
export const REPLACE_POLICIES = ['Delete', 'Retain', 'Snapshot'] as const;

export type DeletionPolicy = (typeof DELETION_POLICIES)[number];
export type ReplacePolicy = (typeof REPLACE_POLICIES)[number];

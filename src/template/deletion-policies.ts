import { isObject, type JsonObject } from '../core/json.ts';
import { didYouMean } from '../core/nearest.ts';
import { DELETION_POLICIES, type DeletionPolicy, REPLACE_POLICIES } from '../core/policies.ts';
import { Unknown } from '../core/value.ts';
import type { Evaluation } from './evaluation.ts';
import { fault, quoted } from './faults.ts';
import { chosen } from './intrinsics/choice.ts';

const SNAPSHOT_TYPES = [
  'AWS::DocDB::DBCluster',
  'AWS::EC2::Volume',
  'AWS::ElastiCache::CacheCluster',
  'AWS::ElastiCache::ReplicationGroup',
  'AWS::Neptune::DBCluster',
  'AWS::RDS::DBCluster',
  'AWS::RDS::DBInstance',
  'AWS::Redshift::Cluster',
];

function defaultDeletionPolicy(type: string, resource: JsonObject, evaluation: Evaluation): DeletionPolicy {
  if (type === 'AWS::RDS::DBCluster') return 'Snapshot';
  if (type !== 'AWS::RDS::DBInstance') return 'Delete';
  const properties = chosen(resource.Properties, evaluation);
  const cluster = isObject(properties) ? chosen(properties.DBClusterIdentifier, evaluation) : undefined;
  return cluster === undefined ? 'Snapshot' : 'Delete';
}

export function policiesOf(type: string, resource: JsonObject, evaluation: Evaluation) {
  function read<Policy extends string>(attribute: string, valid: readonly Policy[]): Policy | undefined {
    const node = resource[attribute];
    const computed = typeof node === 'object' && evaluation.template.languageExtensions;
    if (node === undefined || (computed && chosen(node, evaluation) === undefined)) return undefined;
    const written = evaluation.literal(node, `the ${attribute}`);
    const policy = valid.find((candidate) => candidate === written);
    if (!policy) {
      const next = `${didYouMean(written, valid)}Use one of ${valid.join(', ')}.`;
      throw fault('bad-policy', `${quoted(written)} is not a valid ${attribute}`, next);
    }
    if (policy === 'Snapshot' && !SNAPSHOT_TYPES.includes(type)) {
      throw fault('bad-policy', `the ${attribute} is Snapshot, but ${type} has no snapshots`, 'Use Retain or Delete.');
    }
    return policy;
  }

  const deletion = evaluation.attempt(
    () => read('DeletionPolicy', DELETION_POLICIES) ?? defaultDeletionPolicy(type, resource, evaluation),
  );
  const replace = evaluation.attempt(() => read('UpdateReplacePolicy', REPLACE_POLICIES) ?? 'Delete');
  if (deletion instanceof Unknown || replace instanceof Unknown) return undefined;
  return { deletionPolicy: deletion, replacePolicy: replace };
}

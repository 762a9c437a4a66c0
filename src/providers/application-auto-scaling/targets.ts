import {
  DescribeScalableTargetsCommand,
  type DescribeScalableTargetsRequest,
  type ScalableDimension,
  ServiceNamespace,
} from '@aws-sdk/client-application-auto-scaling';
import type { Aws } from '../../aws/aws.ts';
import { applicationAutoScaling } from '../../aws/services/application-auto-scaling.ts';
import { allFinished } from '../../core/collections.ts';
import { CrowflyError } from '../../core/errors.ts';

export const ADDRESS = ['ResourceId', 'ScalableDimension', 'ServiceNamespace'] as const;

/** What names a scalable target in every call. */
export interface Address {
  readonly ResourceId: string;
  readonly ScalableDimension: ScalableDimension;
  readonly ServiceNamespace: ServiceNamespace;
}

export const targetId = (address: Partial<Record<keyof Address, string>>) =>
  ADDRESS.map((part) => address[part]).join('|');

export function addressOf(id: string): Address {
  const [, ResourceId, dimension, namespace] = /^(.+)\|([^|]+)\|([^|]+)$/.exec(id) ?? [];
  if (ResourceId) return { ResourceId, ScalableDimension: dimension, ServiceNamespace: namespace } as Address;
  throw new CrowflyError({
    code: 'invalid-property',
    summary: `"${id}" does not name a scalable target`,
    next: "give a target's Ref as ScalingTargetId, or all of ResourceId, ScalableDimension and ServiceNamespace.",
  });
}

export const describeTargets = (aws: Aws, query: DescribeScalableTargetsRequest) =>
  aws.all(
    applicationAutoScaling,
    (NextToken) => new DescribeScalableTargetsCommand({ ...query, NextToken }),
    (page) => [page.ScalableTargets, page.NextToken],
  );

export async function liveTarget(aws: Aws, { ResourceId, ...address }: Address) {
  return (await describeTargets(aws, { ...address, ResourceIds: [ResourceId] }))[0];
}

/** No call lists more than one namespace. */
export const inEveryNamespace = async <Item>(list: (namespace: ServiceNamespace) => Promise<Item[]>) =>
  (await allFinished(Object.values(ServiceNamespace).map(list))).flat();

// The values in a parameter group, which work alike for instances and clusters.
import type { Filter, Parameter } from '@aws-sdk/client-rds';
import type { Aws } from '../../aws/aws.ts';
import { chunks } from '../../core/collections.ts';
import type { Facet } from '../define.ts';
import { compareLists } from '../parts/facets.ts';
import { textMap } from '../parts/shapes.ts';

const PER_CALL = 20;

export interface ParameterCalls {
  describe(aws: Aws, group: string, which: { Filters?: Filter[]; Source?: string }): Promise<Parameter[]>;
  modify(aws: Aws, group: string, parameters: Parameter[]): Promise<unknown>;
  reset(aws: Aws, group: string, parameters: Parameter[]): Promise<unknown>;
}

const listOf = (parameters: unknown) =>
  Object.entries(textMap(parameters) ?? {}).map(([ParameterName, ParameterValue]) => ({
    ParameterName,
    ParameterValue,
  }));

export function parametersFacet<Properties extends { Parameters?: unknown }>(calls: ParameterCalls): Facet<Properties> {
  return {
    properties: ['Parameters'],
    async apply({ aws, id, site, previous, properties }) {
      const { put, removed } = compareLists(
        listOf(previous.Parameters),
        listOf(properties.Parameters),
        ({ ParameterName }) => ParameterName,
      );
      const names = [...put, ...removed].map(({ ParameterName }) => ParameterName);
      const known = await Promise.all(
        chunks(names, PER_CALL).map((Values) =>
          calls.describe(aws, id, { Filters: [{ Name: 'parameter-name', Values }] }),
        ),
      );
      const typeOf = new Map(known.flat().map(({ ParameterName, ApplyType }) => [ParameterName, ApplyType]));
      const withMethod = (parameter: Parameter): Parameter => ({
        ...parameter,
        ApplyMethod: typeOf.get(parameter.ParameterName) === 'dynamic' ? 'immediate' : 'pending-reboot',
      });
      for (const some of chunks(put, PER_CALL)) await calls.modify(aws, id, some.map(withMethod));
      const resets = removed.map(({ ParameterName }) => withMethod({ ParameterName }));
      for (const some of chunks(resets, PER_CALL)) await calls.reset(aws, id, some);
      const waiting = names.filter((name) => typeOf.get(name) === 'static');
      if (waiting.length > 0 && site.updatePolicy)
        site.warn(`Its databases get the change to ${waiting.join(', ')} only when they are next rebooted.`);
    },
  };
}

export async function readParameters(calls: ParameterCalls, aws: Aws, group: string) {
  const parameters = await calls.describe(aws, group, { Source: 'user' });
  return Object.fromEntries(
    parameters.map(({ ParameterName = '', ParameterValue = '' }) => [ParameterName, ParameterValue]),
  );
}

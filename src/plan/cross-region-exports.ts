// With `crossRegionReferences`, CDK has a custom resource write SSM parameters in the consumer's region, and the
// consumer reads them by dynamic reference. They do not exist at planning, so their values come from the writer.
import { own } from '../core/json.ts';
import { isValueObject, type Value, type ValueObject } from '../core/value.ts';

export const EXPORT_WRITER = 'Custom::CrossRegionExportWriter';

const objectAt = (holder: ValueObject, name: string): ValueObject => {
  const value = own(holder, name);
  return value !== undefined && isValueObject(value) ? value : {};
};

export const parameterKey = (region: string, name: string) => `${region} ${name}`;

/** What a writer with these properties writes, by `parameterKey`. */
export function writtenParameters(properties: ValueObject): Map<string, Value> {
  const settings = objectAt(properties, 'WriterProps');
  const { region } = settings;
  if (typeof region !== 'string') return new Map();
  const exports = Object.entries(objectAt(settings, 'exports'));
  return new Map(exports.map(([name, value]) => [parameterKey(region, name), value]));
}

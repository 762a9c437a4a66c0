// A type or property that crowfly's schemas lack may be a slip, or just newer than they are. AWS's registry knows.
import type { Aws } from '../aws/aws.ts';
import { entryOf } from '../core/collections.ts';
import type { Problem } from '../core/errors.ts';
import { isObject } from '../core/json.ts';

const NEXT = 'upgrade crowfly, or deploy this stack with cdk for now.';

function hasProperty(schema: unknown, path: readonly string[]): boolean {
  const member = (node: unknown, key: string) => (isObject(node) && Object.hasOwn(node, key) ? node[key] : undefined);
  let node = schema;
  for (const step of path) {
    const reference = member(node, '$ref');
    if (typeof reference === 'string') node = reference.split('/').slice(1).reduce(member, schema);
    node = member(node, 'items') ?? member(member(node, 'properties'), step);
  }
  return node !== undefined;
}

export function checkAgainstRegistry(aws: Aws, problems: readonly Problem[]): Promise<Problem[]> {
  const schemas = new Map<string, Promise<unknown>>();
  // The problem stands either way, so a registry that cannot be asked only leaves it as it is.
  const schemaOf = (type: string) =>
    import('../engine/lookups/cloudformation.ts')
      .then(({ registrySchema }) => registrySchema(aws.with({ noRetries: true }), type))
      .catch(() => undefined);

  return Promise.all(
    problems.map(async (problem) => {
      if (!problem.unknown) return problem;
      const { type, property = [] } = problem.unknown;
      if (!hasProperty(await entryOf(schemas, type, () => schemaOf(type)), property)) return problem;
      const [code, what] =
        property.length > 0 ? ['unsupported-property', `${property.join('.')} of ${type}`] : ['unsupported-type', type];
      return {
        code,
        summary: `${what} is in AWS's registry, but this version of crowfly does not know it`,
        at: problem.at,
        next: NEXT,
      };
    }),
  );
}

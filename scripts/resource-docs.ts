// Writes docs/resources.md from the providers' declarations and the schemas. With --check, fails if it is out of date.
import { readFileSync, writeFileSync } from 'node:fs';
import { entryOf } from '../src/core/collections.ts';
import { loadAllProviders } from '../src/providers/registry.ts';
import { SERVICES } from '../src/schema/generated/index.ts';
import type { ResourceSchema } from '../src/schema/resource-schema.ts';

const PAGE = new URL('../docs/resources.md', import.meta.url);
/** The engine's own work, which the page describes in words. */
const BUILT_IN = /^AWS::(CloudFormation::(Stack|CustomResource)$|Serverless::|CDK::)/;

const providers = await loadAllProviders();
const facts = await Promise.all(Object.values(SERVICES).map((load) => load()));
const schemas = facts
  .flatMap((module) => JSON.parse(module.default) as ResourceSchema[])
  .filter(({ type }) => !BUILT_IN.test(type))
  .sort((a, b) => a.type.localeCompare(b.type, 'en'));

function byService(types: readonly ResourceSchema[]): string {
  const services = new Map<string, string[]>();
  for (const { type } of types) {
    const split = type.lastIndexOf('::');
    entryOf(services, type.slice(0, split), () => []).push(type.slice(split + 2));
  }
  return [...services].map(([service, names]) => `- \`${service}\`: ${names.join(', ')}`).join('\n');
}

const direct = schemas.flatMap(({ type, provisionable }) => {
  const provider = providers.get(type);
  if (!provider) return [];
  const others = (provider.viaCloudControl ?? []).map((name) => `\`${name}\``).join(', ');
  return `| \`${type}\` | ${others && !provisionable ? `Refused: ${others}` : others} |`;
});
const rest = schemas.filter(({ type }) => !providers.has(type));

const page = `# Resources

<!-- Written by \`npm run docs\`. -->

Each type takes one of three routes: [its service's own API](#direct), which is the fastest,
[Cloud Control](#cloud-control), or a [custom resource's handler](custom-resources.md). Nested stacks and transforms are
[expanded first](templates.md).

For a type or property that is newer than this list, crowfly asks CloudFormation's registry, and uses Cloud Control if
that can. Anything with [no route](#no-route) is refused by name before anything changes.

## Direct

A resource that sets a property in the second column goes through Cloud Control instead, and can move between the routes.

| Type | Through Cloud Control |
| --- | --- |
${direct.join('\n')}

## Cloud Control

${byService(rest.filter(({ provisionable }) => provisionable))}

## No route

${byService(rest.filter(({ provisionable }) => !provisionable))}
`;

if (!process.argv.includes('--check')) writeFileSync(PAGE, page);
else if (readFileSync(PAGE, 'utf8') !== page) {
  console.error('docs/resources.md is out of date: run `npm run docs`.');
  process.exitCode = 1;
}

// Gathers the providers that the user has registered, by option or in modules.
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { CrowflyError, messageOf } from '../core/errors.ts';
import type { ExtraType } from '../engine/catalog.ts';
import { userProvider } from '../providers/user/provider.ts';
import { schemaFor } from '../providers/user/schema.ts';
import { checkProvider } from '../providers/user/validate.ts';
import { loadSchemas } from '../schema/load.ts';

type ImportModule = (url: string) => Promise<{ default?: unknown }>;

interface Registration {
  readonly candidate: unknown;
  readonly at: string;
}

async function registrationsIn(file: string): Promise<Registration[]> {
  const importer = fileURLToPath(new URL('native/import-module.cjs', import.meta.url));
  const importModule = createRequire(import.meta.url)(importer) as ImportModule;
  const { default: exported } = await importModule(pathToFileURL(file).href).catch((cause: unknown) => {
    const summary = 'the provider module cannot be loaded';
    const next = 'correct the module, or its path in --provider-module or cdk.json.';
    throw new CrowflyError({ code: 'bad-provider', summary, at: file, detail: messageOf(cause), next }, { cause });
  });
  if (exported !== undefined) return [exported].flat().map((candidate) => ({ candidate, at: file }));
  const next = 'export a provider, or a list of them, as its default.';
  throw new CrowflyError({
    code: 'bad-provider',
    summary: 'the provider module has no default export',
    at: file,
    next,
  });
}

/** `modules` are paths from `cwd`. */
export async function loadUserTypes(given: unknown, modules: readonly string[], cwd: string): Promise<ExtraType[]> {
  const registrations: Registration[] = [given].flat().map((candidate, i) => ({ candidate, at: `providers[${i}]` }));
  for (const file of new Set(modules.map((path) => resolve(cwd, path)))) {
    registrations.push(...(await registrationsIn(file)));
  }
  const places = new Map<string, string>();
  const types: ExtraType[] = [];
  for (const { candidate, at } of registrations) {
    checkProvider(candidate, at);
    const { type } = candidate;
    if (places.has(type)) {
      const summary = `${type} already has a provider, from ${places.get(type)}`;
      throw new CrowflyError({ code: 'bad-provider', summary, at, next: 'register only one of them.' });
    }
    places.set(type, at);
    const schema = schemaFor(candidate, (await loadSchemas([type])).get(type), at);
    types.push({ schema, provider: userProvider(candidate, schema) });
  }
  return types;
}

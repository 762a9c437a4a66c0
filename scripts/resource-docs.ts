// Writes docs/resources.md from the providers' own declarations. With --check, fails if the page is out of date.
import { readFileSync, writeFileSync } from 'node:fs';
import { loadAllProviders } from '../src/providers/registry.ts';

const PAGE = new URL('../docs/resources.md', import.meta.url);

const providers = [...(await loadAllProviders()).values()].sort((a, b) => a.type.localeCompare(b.type, 'en'));
const rows = providers.map(
  ({ type, viaCloudControl = [] }) => `| \`${type}\` | ${viaCloudControl.map((name) => `\`${name}\``).join(', ')} |`,
);
const page = `# Resources

<!-- Written by \`npm run docs\`. -->

crowfly deploys these types through their services' own APIs. Any other type, and the properties named here, are refused
before anything changes.

| Type | Not supported |
| --- | --- |
${rows.join('\n')}
`;

if (!process.argv.includes('--check')) writeFileSync(PAGE, page);
else if (readFileSync(PAGE, 'utf8') !== page) {
  console.error('docs/resources.md is out of date: run `npm run docs`.');
  process.exitCode = 1;
}

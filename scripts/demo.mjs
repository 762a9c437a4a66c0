// Deploys the example app to the sandbox, then says what to try next. Needs the built CLI.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const example = 'examples/serverless';

function runNode(args, cwd) {
  const { status, error } = spawnSync(process.execPath, args, { cwd, stdio: 'inherit' });
  if (error) console.error(`Could not run ${args[0]}: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
}

runNode([join(root, 'scripts/install.mjs'), example], root);
runNode([join(root, 'dist/cli.js'), 'deploy', '--sandbox', '--yes'], join(root, example));

// Subshells, so that the reader's own shell keeps its directory and its AWS settings.
const inExample = (command) => `(cd ${example} && node ../../dist/cli.js ${command} --sandbox)`;

console.log(`
The orders service is deployed to the sandbox. Run these from the root of the repository.

Look at it with the AWS CLI:
  (sandbox=$(node dist/cli.js sandbox env) && eval "$sandbox" && aws lambda list-functions)

Edit ${example}/lib/serverless-stack.ts, then see and apply the change:
  ${inExample('diff')}
  ${inExample('deploy')}

Remove it, and stop the sandbox:
  ${inExample('destroy')}
  node dist/cli.js sandbox stop`);

// Deploys the example app to the sandbox, then says what to try next. Needs the built CLI.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { orderCommand } from './demo-request.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));
const example = 'examples/serverless';
const cli = join(root, 'dist/cli.js');

function runNode(args, cwd, output = 'inherit') {
  const stdio = ['inherit', output, 'inherit'];
  const { status, error, stdout } = spawnSync(process.execPath, args, { cwd, stdio, encoding: 'utf8' });
  if (error) console.error(`Could not run ${args[0]}: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
  return stdout;
}

runNode([join(root, 'scripts/install.mjs'), example], root);
const outputsFile = join(root, example, 'cdk.out/outputs.json');
runNode([cli, 'deploy', '--sandbox', '--yes', '--outputs-file', outputsFile], join(root, example));
const { ApiUrl } = JSON.parse(readFileSync(outputsFile, 'utf8')).ServerlessStack;
const [endpoint] = /http:\/\/[\d.:]+/.exec(runNode([cli, 'sandbox', 'status'], root, 'pipe'));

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
  node dist/cli.js sandbox stop

But first, place an order through its API:
  ${orderCommand(endpoint, ApiUrl)}`);

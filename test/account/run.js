// `npm run test:aws`: checks the opt-in, runs vitest with the arguments given, then removes what the run left.
import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { chosenAccount, REGION } from './opt-in.js';

process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';
const account = await chosenAccount().catch((error) => {
  console.error(`Nothing was run. ${error.message}`);
  process.exit(1);
});

// Under a prefix of its own, the run's sweep cannot see anyone else's resources.
const statePrefix = `crowfly-test-${randomUUID().slice(0, 8)}`;
const env = { ...process.env, AWS_REGION: REGION, CROWFLY_STATE_BUCKET: undefined, CROWFLY_TEST_PREFIX: statePrefix };
const node = (args, stdout = 'inherit') =>
  spawnSync(process.execPath, args, { env, stdio: ['ignore', stdout, 'inherit'], encoding: 'utf8' });
const crowfly = (args, stdout) => node(['dist/cli.js', ...args, '--state-prefix', statePrefix], stdout);

function destroyStacks() {
  const listing = crowfly(['state', 'list', '--json'], 'pipe');
  if (listing.status !== 0) return false;
  const names = JSON.parse(listing.stdout).stacks.map(({ stackName }) => stackName);
  const flags = ['--yes', '--skip-final-snapshot', '--remove-protection'];
  return names.length === 0 || crowfly(['state', 'destroy', ...names, ...flags]).status === 0;
}

console.log(`Testing in account ${account}, ${REGION}, with --state-prefix ${statePrefix}.`);
// Ctrl-C ends the tests, and leaves this process to clean up.
process.on('SIGINT', () => {});
const tests = node([
  'node_modules/vitest/vitest.mjs',
  'run',
  '--config',
  'test/account/vitest.config.js',
  ...process.argv.slice(2),
]);
const destroyed = destroyStacks();
const swept = crowfly(['sweep', '--delete', '--yes', '--allow-data-loss', '--remove-protection']).status === 0;
if (!destroyed || !swept) {
  console.error(`Resources may remain. Run \`crowfly state list\` and \`sweep\` with --state-prefix ${statePrefix}.`);
}
process.exitCode = tests.status === 0 && destroyed && swept ? 0 : 1;

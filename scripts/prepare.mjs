// Builds the package when npm installs it from git into another project. Needs nothing but Node.
import { spawnSync } from 'node:child_process';
import { realpathSync } from 'node:fs';

const { npm_config_local_prefix: project = '.', npm_config_global: global } = process.env;

// npm also runs this after `npm ci` and `npm install` in a checkout, which must stay quick.
if (realpathSync(project) === realpathSync('.')) process.exit(0);

if (global === 'true') {
  console.error('npm cannot build crowfly during a global install, for which it leaves out the dev dependencies.');
  console.error('Run `npm pack` in a clone, then `npm install --global` with the tarball that it makes.');
  process.exit(1);
}

// npm is a batch file on Windows, which only a shell can run.
process.exitCode = spawnSync('npm run -s build', { stdio: 'inherit', shell: true }).status ?? 1;

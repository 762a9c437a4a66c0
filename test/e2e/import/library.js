import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { CLI } from '../../support/project.js';

const crowfly = await import(pathToFileURL(join(dirname(CLI), 'index.js')).href);

/** Runs an action of the built library in this process, which costs far less than a run of the CLI. */
export const callLibrary = (sandbox, { project }, action, options) =>
  crowfly[action]({
    cwd: project.directory,
    env: { XDG_CACHE_HOME: project.directory },
    endpoint: sandbox.endpoint,
    credentials: { accessKeyId: 'library', secretAccessKey: 'library' },
    yes: true,
    ...options,
  });

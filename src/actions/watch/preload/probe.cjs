// Preloaded into the Node processes of an app under `watch`. An assembly does not say where its assets came from or
// what else the app read, so this writes both down, a line of JSON each. It changes nothing that the app does.
const fs = require('node:fs');
const Module = require('node:module');
const path = require('node:path');
const { fileURLToPath } = require('node:url');

const { appendFileSync } = fs;
const log = process.env.CROWFLY_PROBE_LOG;
const noted = new Set();
let hushed = false;

function unobserved(work) {
  const was = hushed;
  hushed = true;
  try {
    return work();
  } finally {
    hushed = was;
  }
}

function note(fact) {
  const line = `${JSON.stringify(fact)}\n`;
  if (noted.has(line)) return;
  noted.add(line);
  try {
    unobserved(() => appendFileSync(log, line));
  } catch {
    // A daemon that the app started can outlive the log.
  }
}

function noteUse(kind, target) {
  if (hushed || (typeof target !== 'string' && target?.protocol !== 'file:')) return;
  const file = path.resolve(typeof target === 'string' ? target : fileURLToPath(target));
  if (!file.includes(`${path.sep}node_modules${path.sep}`)) note({ [kind]: file });
}

const opens = ([file, flags]) => noteUse(typeof flags === 'string' && /[wa]/.test(flags) ? 'wrote' : 'read', file);
const reads = ([file]) => noteUse('read', file);
const writes = ([file]) => noteUse('wrote', file);
const copies = ([from, to]) => [noteUse('read', from), noteUse('wrote', to)];
const USES = { open: opens, readFile: reads, writeFile: writes, appendFile: writes, copyFile: copies, rename: copies };

function observeFiles() {
  for (const [name, use] of Object.entries(USES)) {
    const apply = (call, self, args) => (use(args), Reflect.apply(call, self, args));
    for (const [owner, key] of [
      [fs, name],
      [fs, `${name}Sync`],
      [fs.promises, name],
    ]) {
      owner[key] = new Proxy(owner[key], { apply });
    }
  }
  Module.syncBuiltinESMExports();
}

function observeStaging(prototype, library) {
  const { stageByCopying, stageByBundling } = prototype;
  if (!stageByCopying || !stageByBundling) return;
  prototype.stageByCopying = function (...args) {
    const staged = unobserved(() => stageByCopying.apply(this, args));
    const { sourcePath: source, fingerprintOptions: options, hashType } = this;
    note({ copied: { source, options, hashType, hash: staged.assetHash, staged: staged.stagedPath, library } });
    return staged;
  };
  prototype.stageByBundling = function (...args) {
    note({ bundled: this.sourcePath });
    return stageByBundling.apply(this, args);
  };
}

// Under jsii the app is in another language, and what it reads cannot be seen.
if (log && !process.env.JSII_AGENT) {
  observeFiles();
  const { load } = Module.prototype;
  Module.prototype.load = function (file) {
    const result = load.call(this, file);
    if (/[\\/]core[\\/]lib[\\/]asset-staging\.js$/.test(file) && this.exports.AssetStaging)
      observeStaging(this.exports.AssetStaging.prototype, path.dirname(file));
    return result;
  };
}

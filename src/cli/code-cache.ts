// Keeps V8's compiled code between runs. Node 20 has no such cache, and a later Node's own holds only the functions
// that ran while a module was loading.
import { dirname, join } from 'node:path';
import type { Script } from 'node:vm';

// An `import` of these would also load everything that they load lazily.
const fs = process.getBuiltinModule('node:fs');
const vm = process.getBuiltinModule('node:vm');
const { crc32 } = process.getBuiltinModule('node:zlib');

const CHECKSUM_BYTES = 4;
/** A long run saves while it waits for AWS, so that its exit is not held up. */
const SAVE_AFTER_MS = 2000;
const KEEP_OTHER_BUILDS_MS = 7 * 24 * 60 * 60 * 1000;

interface Entry {
  readonly file: string;
  readonly script: Script;
  readonly sourceChecksum: number;
}

/** V8 checks its own version and flags, but only the length of the source, and crashes on damaged data. */
function readIntact(file: string, sourceChecksum: number): Buffer | undefined {
  try {
    const stored = fs.readFileSync(file);
    const data = stored.subarray(0, -CHECKSUM_BYTES);
    return stored.readUInt32LE(data.length) === crc32(data, sourceChecksum) ? data : undefined;
  } catch {
    return undefined;
  }
}

function write({ file, script, sourceChecksum }: Entry): void {
  const data = script.createCachedData();
  const checksum = Buffer.alloc(CHECKSUM_BYTES);
  checksum.writeUInt32LE(crc32(data, sourceChecksum));
  // Other runs may be reading or writing the same file.
  const draft = `${file}.${process.pid}`;
  fs.writeFileSync(draft, Buffer.concat([data, checksum]));
  fs.renameSync(draft, file);
}

function removeOldSiblings(directory: string): void {
  for (const name of fs.readdirSync(dirname(directory))) {
    const sibling = join(dirname(directory), name);
    if (Date.now() - fs.statSync(sibling).mtimeMs > KEEP_OTHER_BUILDS_MS) fs.rmSync(sibling, { recursive: true });
  }
}

export class CodeCache {
  readonly #directory: string;
  readonly #entries: Entry[] = [];
  #saving: NodeJS.Timeout | undefined;

  /** Each build has a folder in `root` for each Node that runs it. */
  constructor(root: string, build: string) {
    const flags = crc32([...process.execArgv, process.env.NODE_OPTIONS].join(' ')).toString(16);
    this.#directory = join(root, [build, process.version, process.arch, flags].join('-'));
    process.on('exit', () => this.#save());
  }

  /** `name` is the script's name in the cache, and `filename` its name in stack traces. */
  compile(source: string, name: string, filename: string): Script {
    const file = join(this.#directory, `${name}.v8`);
    const sourceChecksum = crc32(source);
    const cachedData = readIntact(file, sourceChecksum);
    const script = new vm.Script(source, { filename, cachedData });
    this.#entries.push({ file, script, sourceChecksum });
    if (!cachedData || script.cachedDataRejected)
      this.#saving ??= setTimeout(() => this.#save(), SAVE_AFTER_MS).unref();
    return script;
  }

  /** Saves every script: a run that needed a new one has also called more of the others' functions. */
  #save(): void {
    if (!this.#saving) return;
    clearTimeout(this.#saving);
    this.#saving = undefined;
    try {
      const isNew = fs.mkdirSync(this.#directory, { recursive: true }) !== undefined;
      this.#entries.forEach(write);
      if (isNew) removeOldSiblings(this.#directory);
    } catch {
      // A cache that cannot be written costs only time.
    }
  }
}

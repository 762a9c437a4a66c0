import { join } from 'node:path';
import type { CodeCache } from './code-cache.ts';

const { readFileSync } = process.getBuiltinModule('node:fs');
const { createRequire } = process.getBuiltinModule('node:module');

type Require = (id: string) => unknown;
type Chunk = (exports: unknown, require: Require, module: object, filename: string, directory: string) => void;

/** A `require` that compiles the build's CommonJS chunks, all of which are in `directory`, through the cache. */
export function chunkLoader(directory: string, cache: CodeCache): Require {
  const requireOther = createRequire(join(directory, 'cli.js'));
  const modules = new Map<string, { exports: unknown }>();
  return function load(id) {
    if (!id.startsWith('./')) return requireOther(id);
    const loaded = modules.get(id);
    if (loaded) return loaded.exports;
    const filename = join(directory, id);
    const source = `(function(exports,require,module,__filename,__dirname){${readFileSync(filename, 'utf8')}\n})`;
    const chunk = cache.compile(source, id, filename).runInThisContext() as Chunk;
    const module = { exports: {} };
    modules.set(id, module);
    try {
      chunk(module.exports, load, module, filename, directory);
    } catch (error) {
      modules.delete(id);
      throw error;
    }
    return module.exports;
  };
}

#!/usr/bin/env node
import { join } from 'node:path';
import { cacheDirectory } from '../core/cache-directory.ts';
import { chunkLoader } from './chunk-loader.ts';
import { CodeCache } from './code-cache.ts';

/** A hash of the chunks, which the build fills in. */
declare const BUILD_ID: string;

const module = process.getBuiltinModule('node:module');

// A run ends before inlined code has repaid its compilation: a large plan takes a quarter less CPU without it. Setting
// a flag has a cost of its own, which a run that only prints is spared.
const onlyPrints = process.argv.includes('--help') || process.argv.includes('--version');
if (!onlyPrints) process.getBuiltinModule('node:v8').setFlagsFromString('--no-turbo-inlining');

function codeCache(): CodeCache | undefined {
  if (process.env.NODE_DISABLE_COMPILE_CACHE) return undefined;
  try {
    // V8 refuses code that was compiled under other flags.
    return new CodeCache(join(cacheDirectory(process.env), 'code'), onlyPrints ? `${BUILD_ID}-printing` : BUILD_ID);
  } catch {
    // The user has no home directory.
    return undefined;
  }
}

// For the packages that are not bundled. Node 20 does not have it.
(module as { enableCompileCache?: () => unknown }).enableCompileCache?.();
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';

const cache = codeCache();
const load = cache ? chunkLoader(import.meta.dirname, cache) : module.createRequire(import.meta.url);
void (load('./run.cjs') as typeof import('./run.ts')).runAndExit(process.argv.slice(2));

#!/usr/bin/env node
import module from 'node:module';

// The cache covers only what is loaded after this call, hence the dynamic import. Node 20 does not have it.
(module as { enableCompileCache?: () => unknown }).enableCompileCache?.();
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';

void import('./run.ts').then(({ runAndExit }) => runAndExit(process.argv.slice(2)));

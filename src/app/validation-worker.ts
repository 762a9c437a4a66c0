// A thread of its own, because the validator holds one for seconds.
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { parentPort, workerData } from 'node:worker_threads';
import type * as Cdk from 'aws-cdk-lib/core';

export interface ValidationJob {
  readonly cwd: string;
  readonly libraryVersion: string;
  readonly stackTemplates: Cdk.IPolicyValidationContext['stackTemplates'];
}

function passes({ cwd, libraryVersion, stackTemplates }: ValidationJob): boolean {
  const load = createRequire(join(cwd, 'cdk.json'));
  if ((load('aws-cdk-lib/package.json') as { version: string }).version !== libraryVersion) return false;
  const { App, CloudFormationValidatePlugin } = load('aws-cdk-lib/core') as typeof Cdk;
  return new CloudFormationValidatePlugin().validate({
    stackTemplates,
    templatePaths: stackTemplates.map(({ templatePath }) => templatePath),
    appConstruct: new App({ autoSynth: false }),
  }).success;
}

parentPort?.postMessage(passes(workerData as ValidationJob));

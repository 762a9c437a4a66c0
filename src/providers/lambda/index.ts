import { alias } from './alias.ts';
import { eventInvokeConfig } from './event-invoke-config.ts';
import { eventSourceMapping } from './event-source-mapping.ts';
import { lambdaFunction } from './function.ts';
import { layerVersion } from './layer-version.ts';
import { permission } from './permission.ts';
import { url } from './url.ts';
import { version } from './version.ts';

export const providers = [
  lambdaFunction,
  permission,
  eventSourceMapping,
  url,
  version,
  alias,
  layerVersion,
  eventInvokeConfig,
];

import {
  DeleteFunctionCommand,
  type FunctionConfiguration,
  GetFunctionCommand,
  PublishVersionCommand,
} from '@aws-sdk/client-lambda';
import { present } from '../../aws/present.ts';
import { lambda } from '../../aws/services/lambda.ts';
import { MINUTE } from '../../core/clock.ts';
import { CrowflyError } from '../../core/errors.ts';
import { sameJson } from '../../core/json.ts';
import type { Version, VersionAttribute } from '../../schema/generated/aws-lambda.ts';
import { defineProvider } from '../define.ts';
import { facetsOf } from '../parts/facets.ts';
import { pick } from '../parts/shapes.ts';
import type { Physical } from '../provider.ts';
import { configurationOf } from './function.ts';
import {
  acrossFunctions,
  asWritten,
  isNumbered,
  LATEST,
  splitQualifiedArn,
  versionArns,
  versionsOf,
} from './functions.ts';
import { provisionedConcurrency, provisionedOf, untilProvisioned } from './provisioned-concurrency.ts';
import { isActive, untilActive } from './readiness.ts';
import { putRuntimePolicy, runtimePolicyOf } from './settings.ts';

function identify(live: FunctionConfiguration): Physical<VersionAttribute> {
  const arn = present(live.FunctionArn, "the version's ARN");
  return { id: arn, ref: arn, attributes: { FunctionArn: arn, Version: present(live.Version, 'a version number') } };
}

/** The code and settings that publishing freezes. */
function snapshotOf(live: FunctionConfiguration) {
  const unread = pick(live, ['CodeSha256', 'AcceleratorConfig', 'CapacityProviderConfig', 'RuntimeConfig']);
  return { ...configurationOf(live), ...unread, Description: undefined };
}

/** The version that publishing would hand back, in place of a new one, because the function has not changed since. */
function currentVersion(versions: FunctionConfiguration[]): FunctionConfiguration | undefined {
  const latest = versions.find(({ Version }) => Version === LATEST);
  const [newest] = versions.filter(isNumbered).sort((a, b) => Number(b.Version) - Number(a.Version));
  if (!latest || !newest || !sameJson(snapshotOf(latest), snapshotOf(newest))) return undefined;
  // A version may have a description of its own, so only the time tells whether the function's was edited.
  const edited = Date.parse(latest.LastModified ?? '') > Date.parse(newest.LastModified ?? '');
  return edited && latest.Description !== newest.Description ? undefined : newest;
}

const runtimePolicy = facetsOf<Version>().together(['RuntimePolicy'], ({ aws, id, properties }) =>
  putRuntimePolicy(aws, id, properties.RuntimePolicy),
);

export const version = defineProvider<Version, VersionAttribute>({
  type: 'AWS::Lambda::Version',
  // The place is the function's present state: whoever published that state first holds its version.
  identity: { by: 'place', within: ['FunctionName'], shared: true },
  ref: 'ready',
  attributes: { FunctionArn: { from: 'ready' }, Version: { from: 'ready' } },
  needsReady: true,
  // Replacing the version for these would only get the same one again.
  updatable: ['ProvisionedConcurrencyConfig', 'RuntimePolicy'],
  viaCloudControl: ['FunctionScalingConfig'],
  createdWith: ['FunctionName', 'CodeSha256', 'Description'],
  facets: [runtimePolicy, provisionedConcurrency()],

  async create({ aws, properties }) {
    const input = pick(properties, ['FunctionName', 'CodeSha256', 'Description']);
    const live = await aws.send(lambda, new PublishVersionCommand(input));
    if (input.Description && live.Description !== input.Description) {
      throw new CrowflyError({
        code: 'function-unchanged',
        summary: `the function has not changed since version ${live.Version}, whose description cannot be edited`,
        next: "change the function's code or configuration too, or keep the description.",
      });
    }
    return { ...identify(live), ready: isActive(live) };
  },

  async settle(resource) {
    // Only SnapStart, which takes its snapshot now, keeps a version pending.
    await untilActive(resource.aws, resource.id, MINUTE);
    await untilProvisioned(resource);
  },

  async read(resource) {
    const { aws, environment, id, properties } = resource;
    const target = splitQualifiedArn(id);
    const live = (await aws.sendIfExists(lambda, new GetFunctionCommand(target)))?.Configuration;
    if (!live) return undefined;
    return {
      ...identify(live),
      properties: {
        ...pick(live, ['CodeSha256', 'Description']),
        FunctionName: asWritten(environment, target.FunctionName, properties.FunctionName),
        RuntimePolicy: properties.RuntimePolicy && (await runtimePolicyOf(aws, id)),
        ...(await provisionedOf(resource)),
      },
    };
  },

  async find({ aws, properties }) {
    const current = currentVersion(await versionsOf(aws, properties.FunctionName));
    return current && identify(current);
  },

  list: ({ aws }) => acrossFunctions(aws, (name) => versionArns(aws, name)),

  async delete({ aws, id }) {
    // Without a qualifier this call deletes the whole function.
    await aws.sendIfExists(lambda, new DeleteFunctionCommand(splitQualifiedArn(id)));
  },
});

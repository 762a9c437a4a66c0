// AWS publishes the Serverless transform as aws-sam-translator, which moto's server installs by way of cfn-lint.
import { messageOf } from '../../core/errors.ts';
import type { Json } from '../../core/json.ts';
import { runProgram } from '../moto/programs.ts';
import type { MacroContext } from './macros.ts';

const TRANSLATOR = `
import sys
sys.path[:] = [entry for entry in sys.path if entry]
import json
try:
    from samtranslator.model.exceptions import InvalidDocumentException
    from samtranslator.translator.transform import transform
except ImportError:
    sys.exit("the sandbox needs aws-sam-translator for it: %s -m pip install aws-sam-translator" % sys.executable)

class NoFurtherPolicies:
    def load(self):
        return {}

template, parameters = json.loads(sys.stdin.buffer.read())
for name, resource in template.get("Resources", {}).items():
    if resource.get("Type") == "AWS::Serverless::Application":
        location = resource.get("Properties", {}).get("Location")
        if isinstance(location, dict) and "ApplicationId" in location:
            sys.exit("%s is from the Serverless Application Repository, which the sandbox does not have" % name)
try:
    json.dump(transform(template, parameters, NoFurtherPolicies()), sys.stdout)
except InvalidDocumentException as error:
    sys.exit(" ".join([error.message] + [cause.message for cause in error.causes]))
`;

export async function translateServerless(
  template: Json,
  { call, host, environment, parameters }: MacroContext,
): Promise<Json> {
  const env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('AWS_'))),
    AWS_DEFAULT_REGION: environment.region,
    AWS_ENDPOINT_URL: call.endpoint,
    AWS_ACCESS_KEY_ID: 'sandbox',
    AWS_SECRET_ACCESS_KEY: 'sandbox',
    AWS_EC2_METADATA_DISABLED: 'true',
  };
  const input = JSON.stringify([template, parameters]);
  try {
    return JSON.parse(await runProgram(host.python, ['-c', TRANSLATOR], { env, signal: host.signal }, input)) as Json;
  } catch (error) {
    throw new Error(`Transform AWS::Serverless-2016-10-31 failed with: ${messageOf(error)}`, { cause: error });
  }
}

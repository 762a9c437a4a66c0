// What the engine's end-to-end tests share: small constructs, ways to disturb calls, and ways to read the result.
import { Lambda } from '@aws-sdk/client-lambda';
import { SQS } from '@aws-sdk/client-sqs';
import { SSM } from '@aws-sdk/client-ssm';
import { expect } from 'vitest';
import { cdk, newProject, resourceWrites } from '../support/project.js';
import { refuse } from '../support/sandbox.js';

export const queue = (scope, id, props) => new cdk.aws_sqs.CfnQueue(scope, id, props);

/** Named `/<id>` unless `props` says otherwise. */
export const parameter = (scope, id, value, props) =>
  new cdk.aws_ssm.CfnParameter(scope, id, { name: `/${id}`, type: 'String', value, ...props });

export const handler = (scope, id, props) =>
  new cdk.aws_lambda.Function(scope, id, {
    runtime: cdk.aws_lambda.Runtime.NODEJS_22_X,
    handler: 'index.handler',
    code: cdk.aws_lambda.Code.fromInline('exports.handler = async () => {};'),
    ...props,
  });

export const table = (scope, id, props) =>
  new cdk.aws_dynamodb.Table(scope, id, {
    partitionKey: { name: 'id', type: cdk.aws_dynamodb.AttributeType.STRING },
    removalPolicy: cdk.RemovalPolicy.DESTROY,
    ...props,
  });

/** Adds a resource that AWS refuses, after everything else in the stack is ready. */
export function failLast(stack) {
  const others = stack.node.findAll().filter((construct) => cdk.CfnResource.isCfnResource(construct));
  parameter(stack, 'Refused', 'x').node.addDependency(...others);
}

/** Matches calls of an operation whose input mentions `text`. */
export const callOf =
  (operation, text = '') =>
  (call) =>
    call.operation === operation && JSON.stringify(call.input).includes(text);

export const isStateWrite = ({ operation, input }) =>
  operation === 'PutObject' && input.Bucket.startsWith('crowfly-state-') && input.Key.endsWith('.json');

export const operationsOf = (calls) => resourceWrites(calls).map(({ operation }) => operation);

export function expectInOrder(calls, ...matchers) {
  const positions = matchers.map((matches) => calls.findIndex(matches));
  expect(positions).not.toContain(-1);
  expect(positions).toEqual(positions.toSorted((a, b) => a - b));
}

/** The events of a run with `--json`, and its last word: an outcome or an error. */
export function reportOf({ stdout }) {
  const events = stdout.trim().split('\n').map(JSON.parse);
  const last = events.at(-1);
  const plan = last.plan ?? events.findLast(({ event }) => event === 'plan')?.plan;
  const changes = plan?.stacks.flatMap(({ resources }) => resources) ?? [];
  return {
    ...last,
    events,
    changes: Object.fromEntries(changes.map((change) => [change.logicalId, change])),
    statuses: Object.fromEntries((last.stacks ?? []).map(({ stack, status }) => [stack, status])),
  };
}

export function gate() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return { open, opened };
}

/** A project, with the means to disturb its calls and to read the sandbox back. */
export async function newScene(sandbox) {
  const project = await newProject(sandbox);
  const [sqs, ssm, lambda] = [SQS, SSM, Lambda].map((Client) => sandbox.client(Client));
  /** Returns a function that ends the disturbance. */
  const on = (matches, stage) =>
    sandbox.intercept((call, forward) => (matches(call) ? stage(call, forward) : forward()));
  const deny = (matches) => on(matches, (call) => refuse(call, { status: 403, code: 'AccessDenied', message: 'no' }));
  deny(callOf('PutParameter', '/Refused'));

  async function reporting(command, define, { flags = [], ...options } = {}) {
    if (define) project.synth(define);
    const result = await project.run(project.argsFor(command, ['--json', ...flags]), options);
    return { ...reportOf(result), calls: result.calls };
  }

  return {
    project,
    on,
    deny,
    deploy: (define, options) => reporting('deploy', define, options),
    destroy: (options) => reporting('destroy', undefined, options),
    start: (command, flags = []) => project.start(project.argsFor(command, ['--json', ...flags])),

    /** Keeps the first matching call from AWS until `release()`. */
    hold(matches) {
      const [arrival, departure] = [gate(), gate()];
      const remove = on(matches, async (_, forward) => {
        remove();
        arrival.open();
        await departure.opened;
        return forward();
      });
      return { arrived: arrival.opened, release: departure.open };
    },

    /** Runs a command, and kills it at the first matching call: `before` AWS acts on that call, or `after`. */
    async killed(command, when, matches, flags = []) {
      const { child, done } = project.start(project.argsFor(command, flags));
      const remove = on(matches, async (call, forward) => {
        remove();
        const reply = when === 'after' ? await forward() : refuse(call, { status: 500, code: 'Lost', message: 'lost' });
        child.kill('SIGKILL');
        await done;
        return reply;
      });
      const { code, output } = await done;
      expect(code, output).toBeNull();
    },

    queueNames: async () => ((await sqs.listQueues({})).QueueUrls ?? []).map((url) => url.split('/').at(-1)).sort(),
    async queueAttributes(QueueName) {
      const { QueueUrl } = await sqs.getQueueUrl({ QueueName });
      return (await sqs.getQueueAttributes({ QueueUrl, AttributeNames: ['All'] })).Attributes;
    },
    async parameters() {
      const { Parameters } = await ssm.getParametersByPath({ Path: '/', Recursive: true });
      return Object.fromEntries(Parameters.map(({ Name, Value }) => [Name, Value]));
    },
    mappings: async () => (await lambda.listEventSourceMappings({})).EventSourceMappings,
  };
}

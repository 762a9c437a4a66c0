import type * as Sfn from '@aws-sdk/client-sfn';
import { messageOf } from '../../../core/errors.ts';
import type { Json } from '../../../core/json.ts';
import type { GapCall, HostedGaps } from '../gap.ts';
import { type Definition, interpret } from './executions-interpreter.ts';
import { StateError } from './executions-paths.ts';

type Ending = Partial<Sfn.DescribeExecutionOutput>;

function failure(thrown: unknown): Ending {
  const { error, cause } = thrown instanceof StateError ? thrown : new StateError('States.Runtime', messageOf(thrown));
  return { status: 'FAILED', error, cause };
}

/** moto records an execution, and leaves it running for ever. */
export const executionGaps: HostedGaps = (host) => {
  const executions = new Map<string | undefined, { stopping: AbortController; ending?: Ending }>();
  host.signal.addEventListener('abort', () => executions.forEach(({ stopping }) => stopping.abort()));

  function end(arn: string | undefined, ending: Ending) {
    const execution = executions.get(arn);
    if (execution) execution.ending ??= { ...ending, stopDate: new Date() };
    execution?.stopping.abort();
  }

  return {
    async StartExecution({ input, forward, sandbox }: GapCall<Sfn.StartExecutionInput, Sfn.StartExecutionOutput>) {
      const { stateMachineArn, input: data = '{}' } = input;
      const { definition = '' } = await sandbox<Sfn.DescribeStateMachineOutput>('DescribeStateMachine', {
        stateMachineArn,
      });
      const started = await forward();
      // A repeated start gives the same execution.
      if (executions.has(started.executionArn)) return started;
      const stopping = new AbortController();
      executions.set(started.executionArn, { stopping });
      const run = async () =>
        interpret({ sandbox, signal: stopping.signal }, JSON.parse(definition) as Definition, JSON.parse(data) as Json);
      void run()
        .then((output): Ending => ({ status: 'SUCCEEDED', output: JSON.stringify(output) }), failure)
        .then((ending) => end(started.executionArn, ending));
      return started;
    },
    async StopExecution({ input, forward }: GapCall<Sfn.StopExecutionInput>) {
      const output = await forward();
      end(input.executionArn, { status: 'ABORTED', error: input.error, cause: input.cause });
      return output;
    },
    async DescribeExecution({ input, forward }: GapCall<Sfn.DescribeExecutionInput>) {
      return { ...(await forward()), ...executions.get(input.executionArn)?.ending };
    },
    async ListExecutions({ input, forward }: GapCall<Sfn.ListExecutionsInput, Sfn.ListExecutionsOutput>) {
      const { statusFilter, ...unfiltered } = input;
      const page = await forward(unfiltered);
      const all = page.executions?.map((listed) => ({ ...listed, ...executions.get(listed.executionArn)?.ending }));
      return { ...page, executions: all?.filter(({ status }) => !statusFilter || status === statusFilter) };
    },
  };
};

/** A Lambda function as this machine runs it. */
export interface FunctionDefinition {
  readonly name: string;
  readonly version: string;
  /** As Lambda names it: `nodejs22.x`. Only the language counts; the version is the interpreter's. */
  readonly runtime: string;
  readonly handler: string;
  /** The folder that stands for /var/task. */
  readonly code: string;
  /** The folder that stands for /opt: every layer, unpacked in order. */
  readonly layers?: string;
  /** In milliseconds. */
  readonly timeout: number;
  /** In MB. It is reported, not enforced. */
  readonly memory: number;
  readonly logGroup: string;
  /** The function's own variables, its region and its credentials. No others are inherited, apart from PATH. */
  readonly env: Readonly<Record<string, string>>;
}

/** What this machine supplies in place of Lambda's runtimes. */
export interface Machine {
  /** An interpreter that has boto3. */
  readonly python: string;
  /** Where to look for an AWS SDK package that crowfly's own installation lacks. */
  readonly project: string;
  /** Scripts that run first in every Node or Python process of the function, its children included. */
  readonly preload?: { readonly node: string; readonly python: string };
}

export interface Invocation {
  /** JSON. */
  readonly event: string;
  readonly invokedArn: string;
  /** JSON. */
  readonly clientContext?: string;
  readonly onLog?: (line: string) => void;
}

export interface Outcome {
  /** JSON: the handler's result, or if it failed, the error as Lambda describes it. */
  readonly payload: string;
  readonly failed: boolean;
}

export interface InvocationResult extends Outcome {
  readonly logStream: string;
  readonly log: readonly string[];
}

/** What running a function of the app takes, in a process or in Docker. */
export interface FunctionHost extends Omit<Machine, 'python'> {
  /** Absent if this machine has none. */
  readonly python?: string;
  /** Given to a function in a process, over its own. */
  readonly processVariables?: Readonly<Record<string, string>>;
  /** The variables of this process, for Docker's command. */
  readonly env: NodeJS.ProcessEnv;
  /** Stops a build. */
  readonly signal?: AbortSignal;
  readonly notice: (message: string) => void;
}

export interface Invocable {
  /** A failure of the handler is a result, not a rejection. Calls may overlap. Neither log nor payload is masked. */
  invoke(call: Pick<Invocation, 'event' | 'onLog'>): Promise<Outcome>;
  /** Ends its processes or containers, and removes its files. */
  stop(): Promise<void>;
}

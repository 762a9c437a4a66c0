import type { FunctionConfiguration } from '@aws-sdk/client-lambda';
import type { AssumeRoleResponse } from '@aws-sdk/client-sts';
import { SECOND } from '../../../../core/clock.ts';
import type { Invocation, InvocationResult } from '../../../../local/definition.ts';
import { LocalFunction } from '../../../../local/local-function.ts';
import type { LoopbackServer } from '../../../front/server.ts';
import type { GapCall, Host } from '../../gap.ts';
import { unqualified } from '../targets.ts';
import { CodeFolders } from './code.ts';
import { openGateway, REDIRECTS, redirectVariables } from './gateway.ts';
import { logGroupOf } from './logs.ts';

type Caller = Pick<GapCall, 'endpoint' | 'region' | 'moto'>;

export async function credentialsOf({ moto }: Caller, RoleArn: string | undefined, RoleSessionName: string) {
  const { Credentials } = await moto<AssumeRoleResponse>('AssumeRole', { RoleArn, RoleSessionName }, 'sts');
  return {
    AWS_ACCESS_KEY_ID: Credentials?.AccessKeyId ?? '',
    AWS_SECRET_ACCESS_KEY: Credentials?.SecretAccessKey ?? '',
    AWS_SESSION_TOKEN: Credentials?.SessionToken ?? '',
  };
}

/** The sandbox's running functions: for each version, the processes of its present configuration. */
export class Fleet {
  readonly #host: Host;
  readonly #code: CodeFolders;
  readonly #current = new Map<string, { configuration: string; running: Promise<LocalFunction> }>();
  readonly #all = new Set<LocalFunction>();
  #gateway: Promise<LoopbackServer> | undefined;

  constructor(host: Host) {
    this.#host = host;
    this.#code = new CodeFolders(host);
  }

  async invoke(caller: Caller, live: FunctionConfiguration, invocation: Invocation): Promise<InvocationResult> {
    const { FunctionArn = '', ...settings } = live;
    const key = `${unqualified(FunctionArn)}:${live.Version}`;
    const configuration = JSON.stringify(settings);
    let entry = this.#current.get(key);
    if (entry?.configuration !== configuration) {
      this.#retire(key);
      entry = { configuration, running: this.#prepare(caller, live) };
      this.#current.set(key, entry);
      entry.running.catch(() => this.#current.delete(key));
    }
    const running = await entry.running;
    this.#host.signal.throwIfAborted();
    return running.invoke(invocation);
  }

  /** Ends the idle processes of a function, in every version. */
  retire(arn: string): void {
    for (const key of this.#current.keys()) if (unqualified(key) === arn) this.#retire(key);
  }

  async stop(): Promise<void> {
    await Promise.all([...this.#all].map((running) => running.stop()));
    await Promise.all([this.#gateway?.then((gateway) => gateway.close()), this.#code.remove()]);
  }

  #retire(key: string): void {
    void this.#current.get(key)?.running.then(
      (running) => running.retire(),
      () => {},
    );
    this.#current.delete(key);
  }

  async #prepare(caller: Caller, live: FunctionConfiguration): Promise<LocalFunction> {
    const { endpoint, region } = caller;
    const { FunctionName: name = '', Layers = [] } = live;
    this.#host.signal.throwIfAborted();
    const [gateway, credentials, code, layers] = await Promise.all([
      (this.#gateway ??= openGateway(endpoint)),
      credentialsOf(caller, live.Role, name.padEnd(2, '_')),
      this.#code.holding([live.CodeSha256 ?? '']),
      Layers.length > 0 ? this.#code.holding(Layers.map(({ Arn = '' }) => Arn)) : undefined,
    ]);
    const place = { AWS_REGION: region, AWS_DEFAULT_REGION: region };
    const definition = {
      name,
      version: live.Version ?? '$LATEST',
      runtime: live.Runtime ?? '',
      handler: live.Handler ?? '',
      code,
      layers,
      timeout: (live.Timeout ?? 3) * SECOND,
      memory: live.MemorySize ?? 128,
      logGroup: logGroupOf(live),
      env: { ...live.Environment?.Variables, ...place, ...credentials, ...redirectVariables(endpoint, gateway) },
    };
    const machine = { python: this.#host.python, project: this.#host.project(), preload: REDIRECTS };
    const running = new LocalFunction(definition, machine);
    this.#all.add(running);
    return running;
  }
}

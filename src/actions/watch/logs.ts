import { FilterLogEventsCommand } from '@aws-sdk/client-cloudwatch-logs';
import type { Aws } from '../../aws/aws.ts';
import { logs } from '../../aws/services/logs.ts';
import { SECOND } from '../../core/clock.ts';
import { messageOf } from '../../core/errors.ts';
import { isObject } from '../../core/json.ts';
import type { ResourceRecord } from '../../core/stack-state.ts';
import type { OpenStack } from '../../engine/open-stack.ts';
import type { Session } from '../../engine/session.ts';

const POLL_INTERVAL = 2 * SECOND;
/** Events arrive late and out of order, so each poll looks this far behind the one before. */
const OVERLAP = 30 * SECOND;

interface Group {
  readonly name: string;
  readonly aws: Aws;
  /** The construct paths of the functions that write to it, by their names. */
  functions: Map<string, string>;
  /** The times of the events that were shown, by id. */
  readonly shown: Map<string, number>;
  from: number;
  failing: boolean;
}

function groupOf({ id, properties: { LoggingConfig } }: ResourceRecord): string {
  const custom = isObject(LoggingConfig) ? LoggingConfig.LogGroup : undefined;
  return typeof custom === 'string' ? custom : `/aws/lambda/${id}`;
}

/** In a custom group, a stream is named `date/function[version]instance`. */
function writerOf({ name, functions }: Group, stream: string): string {
  const named = functions.get(/([^/[]+)\[/.exec(stream)?.[1] ?? '');
  const [only, ...others] = functions.values();
  return named ?? (only !== undefined && others.length === 0 ? only : name);
}

/** Tells what the deployed functions log. */
export class LogTail {
  #groups = new Map<string, Group>();

  constructor(
    private readonly session: Pick<Session, 'clock' | 'emit'>,
    private readonly signal: AbortSignal,
  ) {}

  /** A group that is new is read from `since`. */
  follow(stacks: readonly OpenStack[], since: number): void {
    const groups = new Map<string, Group>();
    for (const { state, aws } of stacks) {
      for (const record of state.resources.values()) {
        if (record.type !== 'AWS::Lambda::Function') continue;
        const name = groupOf(record);
        const key = `${state.account} ${state.region} ${name}`;
        const fresh = { name, aws: aws.with({ signal: this.signal }), shown: new Map(), from: since, failing: false };
        const group = groups.get(key) ?? Object.assign(this.#groups.get(key) ?? fresh, { functions: new Map() });
        group.functions.set(record.id, record.path);
        groups.set(key, group);
      }
    }
    this.#groups = groups;
  }

  /** Until the signal is aborted. */
  async run(): Promise<void> {
    while (!this.signal.aborted) {
      await Promise.all([...this.#groups.values()].map((group) => this.#poll(group)));
      await this.session.clock.sleep(POLL_INTERVAL, this.signal).catch(() => {});
    }
  }

  async #poll(group: Group): Promise<void> {
    try {
      await this.#tellNew(group);
      group.failing = false;
    } catch (error) {
      if (this.signal.aborted || group.failing) return;
      group.failing = true;
      const message = `Its logs cannot be read: ${messageOf(error)}`;
      this.session.emit({ event: 'notice', level: 'warning', message, at: group.name });
    }
  }

  async #tellNew(group: Group): Promise<void> {
    const { clock, emit } = this.session;
    const askedAt = clock.now();
    const events = await group.aws.all(
      logs,
      (nextToken) => new FilterLogEventsCommand({ logGroupName: group.name, startTime: group.from, nextToken }),
      (page) => [page.events, page.nextToken],
    );
    for (const { eventId, logStreamName = '', timestamp = askedAt, message = '' } of events) {
      const id = `${logStreamName} ${eventId}`;
      if (group.shown.has(id)) continue;
      group.shown.set(id, timestamp);
      const source = writerOf(group, logStreamName);
      emit({ event: 'log', source, logGroup: group.name, loggedAt: timestamp, message: message.trimEnd() });
    }
    group.from = Math.max(group.from, askedAt - OVERLAP);
    for (const [id, time] of group.shown) if (time < group.from) group.shown.delete(id);
  }
}

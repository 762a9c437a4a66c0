import type { Aws } from '../aws/aws.ts';
import type { CreateIntent, Declaration, RetiredRecord } from '../core/stack-state.ts';
import { forget } from './cleanup.ts';
import type { OpenStack } from './open-stack.ts';
import { retireLateArrivals } from './recovery.ts';
import type { ResourceWork } from './resource-work.ts';
import type { Run } from './run.ts';

/** What earlier runs' creates through Cloud Control left for one logical id. It may hold a name that the next one needs. */
export class EarlierCreates {
  constructor(
    private readonly run: Run,
    private readonly stack: OpenStack,
    private readonly work: ResourceWork,
    private readonly subject: Declaration,
  ) {}

  exist(): boolean {
    return this.#intents().length > 0 || this.#retired().some(({ deleting }) => deleting);
  }

  /** None of it was ever in service. A whole resource that its name can find is left, to be taken over. */
  async clear(aws: Aws): Promise<void> {
    const { run, stack, work } = this;
    const oldCopies = this.#retired();
    await retireLateArrivals(run, stack, this.#intents());
    const isOutOfReach = (record: RetiredRecord) =>
      work.calls.provider.identity.by === 'assignment' && !oldCopies.includes(record);
    for (const record of this.#retired().filter((left) => left.deleting || isOutOfReach(left))) {
      await stack.journal.durable();
      const holding = { stack, record, standing: 'retired' } as const;
      await work.delete(aws, holding);
      forget(holding);
    }
  }

  #intents(): CreateIntent[] {
    const { provider } = this.work.calls;
    return this.#own(this.stack.state.intents).filter(({ properties }) => provider.byHandler?.(properties));
  }

  #retired(): RetiredRecord[] {
    return this.#own(this.stack.state.retired);
  }

  #own<Entry extends Declaration>(entries: Iterable<Entry>): Entry[] {
    // A custom resource's leftovers wait for cleanup, by when its handler may have been mended.
    if (this.work.calls.provider.identity.by === 'handler') return [];
    return [...entries].filter(
      ({ logicalId, type }) => logicalId === this.subject.logicalId && type === this.subject.type,
    );
  }
}

import { own } from '../core/json.ts';
import { recordToRead } from '../core/orphans.ts';
import { Unknown, type Value } from '../core/value.ts';
import type { StackInput } from './inputs.ts';
import type { PlannedStack } from './planned.ts';
import { plannedValue } from './resource.ts';

interface Presumption {
  readonly stack: string;
  readonly logicalId: string;
  readonly attribute?: string;
}

/**
 * A nested stack's conditions can depend on its parent's resources, which are planned only after it is bound. Binding
 * therefore presumes that recorded values stay, and is done again without those that the plan turns out to change.
 */
export class Presumptions {
  readonly #standing = new Map<string, Presumption>();
  readonly #withdrawn = new Set<string>();

  reader({ name: { stack }, state }: StackInput): (logicalId: string, attribute?: string) => Value {
    return (logicalId, attribute) => {
      const source = attribute === undefined ? logicalId : `${logicalId}.${attribute}`;
      const key = JSON.stringify([stack, source]);
      const record = this.#withdrawn.has(key) ? undefined : recordToRead(state, logicalId);
      const value = attribute === undefined ? record?.ref : own(record?.attributes, attribute);
      if (value === undefined) return new Unknown(source);
      this.#standing.set(key, { stack, logicalId, attribute });
      return value;
    };
  }

  /** Says whether there were any. */
  withdrawBroken(stacks: readonly PlannedStack[]): boolean {
    const before = this.#withdrawn.size;
    for (const [key, { stack, logicalId, attribute }] of this.#standing) {
      const planned = stacks.find((other) => other.stack.name.stack === stack)?.resources.get(logicalId);
      if (planned && plannedValue(planned, attribute) instanceof Unknown) this.#withdrawn.add(key);
    }
    return this.#withdrawn.size > before;
  }
}

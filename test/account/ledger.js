// What a test has made and must remove.
import { setTimeout as sleep } from 'node:timers/promises';

const PATIENCE = 45 * 60_000;
const PAUSE = 15_000;
const GONE = /NotFound|NoSuch|DoesNotExist|NonExistent/;
/** Something that depends on it is still being deleted, or it is still being created. */
const NOT_YET = /InUse|Dependency|State|Conflict/;

export function newLedger() {
  const entries = new Map();
  return {
    /** `what` must identify the resource. A second entry for it takes the first one's place. */
    add: (what, remove) => void entries.set(what, remove),
    forget: (what) => void entries.delete(what),
    /** Removes the newest first, and fails with a list of whatever is left. */
    async empty() {
      const left = [];
      const deadline = Date.now() + PATIENCE;
      while (entries.size > 0) {
        for (const [what, remove] of [...entries].toReversed()) {
          try {
            await remove();
          } catch (error) {
            const gone = GONE.test(error.name);
            if (!gone && NOT_YET.test(error.name) && Date.now() < deadline) continue;
            if (!gone) left.push(`${what}: ${error.name}: ${error.message}`);
          }
          entries.delete(what);
        }
        if (entries.size > 0) await sleep(PAUSE);
      }
      if (left.length > 0) throw new Error(`Delete these by hand:\n${left.join('\n')}`);
    },
  };
}

// A long file that starts last keeps one core busy while the others idle. vitest goes by earlier runs, which a fresh
// checkout lacks, and then by size, which says little across kinds of test.
import { BaseSequencer } from 'vitest/node';

const LONGEST_FIRST = ['/test/e2e/package.', '/test/providers/contract-', '/test/e2e/', '/test/'];

const rankOf = ({ moduleId }) => LONGEST_FIRST.findIndex((kind) => moduleId.includes(kind));

export class LongestFirst extends BaseSequencer {
  async sort(files) {
    return (await super.sort(files)).toSorted((a, b) => rankOf(a) - rankOf(b));
  }
}

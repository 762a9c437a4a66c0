import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CrowflyError } from '../../src/core/errors.ts';
import { sameJson } from '../../src/core/json.ts';
import { deserialize, serialize } from '../../src/state/format.ts';
import { damaged } from '../support/damage.js';

const SEEDED = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 400) };

const sound = readFileSync('test/fixtures/state/format-1.json', 'utf8');
const offset = fc.nat(sound.length);
const spliced = fc
  .tuple(offset, fc.nat(20), fc.string({ unit: 'binary', maxLength: 3 }))
  .map(([at, length, junk]) => sound.slice(0, at) + junk + sound.slice(at + length));
const texts = fc.oneof(
  { arbitrary: damaged(JSON.parse(sound)), weight: 6 },
  spliced,
  offset.map((at) => sound.slice(0, at)),
  fc.json(),
);

test('any text is either stored again without loss, or refused with its place and the way to restore it', () => {
  const seen = new Set();
  fc.assert(
    fc.property(texts, (text) => {
      let read;
      try {
        read = deserialize(text, 'the object');
      } catch (error) {
        if (!(error instanceof CrowflyError)) throw error;
        expect(error.problems).toMatchObject([{ at: 'the object', next: expect.stringContaining('Restoring state') }]);
        return void seen.add(error.code);
      }
      seen.add('read');
      expect(sameJson(JSON.parse(serialize(read.state, read.lease)), JSON.parse(text))).toBe(true);
    }),
    SEEDED,
  );
  expect([...seen]).toEqual(expect.arrayContaining(['read', 'unreadable-state']));
});

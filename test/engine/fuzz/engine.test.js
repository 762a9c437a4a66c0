// docs/architecture.md, "The property test", says what this covers and how to run it for longer.
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { ENDINGS, FAULTS } from './process.js';
import { play, scenarios } from './scenario.js';

const QUICK_RUNS = 200;

function wholeNumber(variable, fallback) {
  const text = process.env[variable];
  if (!text) return fallback;
  if (!/^-?\d+$/.test(text)) throw new Error(`${variable} must be a whole number, not "${text}"`);
  return Number(text);
}

const seed = wholeNumber('FUZZ_SEED', 1);
const numRuns = wholeNumber('FUZZ_RUNS', QUICK_RUNS);
const path = process.env.FUZZ_PATH;

// On a disk, writing and reading the assemblies takes longer than all the rest.
const directory = mkdtempSync(join(existsSync('/dev/shm') ? '/dev/shm' : tmpdir(), 'crowfly-fuzz-'));
afterAll(() => rmSync(directory, { recursive: true }));

/** The engine's jitter comes from `Math.random`, so a replay needs that seeded too. */
async function playSeeded(scenario, seen) {
  const numbers = fc.sample(fc.noBias(fc.nat(999)), { seed: scenario.timing, numRuns: 251 });
  let drawn = 0;
  const random = () => numbers[drawn++ % numbers.length] / 1000;
  const unseeded = Math.random;
  Math.random = random;
  try {
    await play(scenario, { directory, random, seen });
  } finally {
    Math.random = unseeded;
  }
}

test(
  'after any edits, faults and crashes, recovery leaves state equal to the world',
  async () => {
    const seen = new Set();
    const property = fc.asyncProperty(scenarios, (scenario) => playSeeded(scenario, seen));
    const result = await fc.check(property, { seed, numRuns, ...(path && { path, numRuns: 1, endOnFailure: true }) });
    if (result.failed) {
      const replay = `FUZZ_SEED=${seed} FUZZ_PATH=${result.counterexamplePath} npx vitest run test/engine/fuzz`;
      throw new Error(`Run ${result.numRuns} failed. Replay: ${replay}\n\n${result.errorInstance.message}`);
    }
    if (path || numRuns < QUICK_RUNS) return;
    expect([...seen]).toEqual(expect.arrayContaining([...FAULTS, ...ENDINGS, 'failed', 'partial', 'crashed']));
  },
  Math.max(numRuns, QUICK_RUNS) * 1000,
);

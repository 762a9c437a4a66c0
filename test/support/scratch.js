// One directory for the whole run, for files that outlive a single test.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export default function setUp(project) {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'crowfly-test-')));
  project.provide('scratch', scratch);
  return () => rmSync(scratch, { recursive: true, force: true });
}

import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { onTestFinished } from 'vitest';

const OFFLINE = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  '--no-first-run',
];

function findChromium() {
  const { TEST_CHROMIUM, PATH = '' } = process.env;
  const candidates = PATH.split(delimiter).map((folder) => join(folder, 'chromium'));
  const found = TEST_CHROMIUM ?? candidates.find((file) => existsSync(file));
  if (!found) throw new Error('chromium is not on PATH: install it, or name the program in TEST_CHROMIUM');
  return found;
}

/** Opens a file for the length of a test. `requests` and `errors` fill as the page runs. */
export async function openInBrowser(file) {
  const browser = await chromium.launch({ executablePath: findChromium(), args: OFFLINE });
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, offline: true });
  const requests = [];
  const errors = [];
  page.on('request', (request) => requests.push(request.url()));
  page.on('pageerror', ({ message }) => errors.push(message));
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  await page.goto(pathToFileURL(file).href);
  return { page, requests, errors };
}

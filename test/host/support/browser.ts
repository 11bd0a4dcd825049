import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { type Browser, type BrowserContextOptions, chromium } from 'playwright-core';
import { describe, expect, onTestFinished } from 'vitest';
import { OWNER_TOKEN } from './app.js';
import { tempFolder } from './stores.js';

const executablePath =
  process.env.CHROMIUM_PATH ??
  spawnSync('which', ['chromium', 'chromium-browser', 'google-chrome'], { encoding: 'utf8' }).stdout?.split('\n')[0];
if (process.env.CI && !executablePath) throw new Error('CI skips no test, so it needs Chromium.');

const FEATURES_OFF = [
  // Each new window would start two more processes for its address bar, and a spare one.
  'WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI,SpareRendererForSitePerProcess',
  // Each page that is loaded would get a new frame.
  'RenderDocument,BackForwardCache',
  // Playwright's own choices, which this list replaces.
  'AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,HttpsUpgrades,HttpsFirstBalancedModeAutoEnable',
  'LensOverlay,MediaRouter,PaintHolding,ThirdPartyStoragePartitioning,AvoidCorsURLLoaderRestartOnRedirect',
  'OptimizationHints,NetworkTimeServiceQuerying,AimEnabled,PreconnectToSearch',
];
const ARGS = [
  '--disable-quic',
  '--disable-gpu',

  `--disable-features=${FEATURES_OFF.join()}`,
];

const PHONE = { width: 360, height: 740 };
// A worker keeps its browser from file to file. Chromium ends when the worker's pipe to it closes.
let browser: Promise<Browser> | undefined;

/** Tests that call `openTab`, shown as skipped without Chromium. */
export const describeInBrowser = (name: string, tests: () => void) => describe.skipIf(!executablePath)(name, tests);

/** A phone's browser, at the sign-in form of a page. */
export async function openTab(url: string, options: BrowserContextOptions = {}) {
  browser ??= chromium.launch({ executablePath, args: ARGS });
  const context = await (await browser).newContext({ viewport: PHONE, ignoreHTTPSErrors: true, ...options });
  onTestFinished(() => context.close());
  const page = await context.newPage();
  page.setDefaultTimeout(15_000);
  const origins = new Set<string>();
  page.on('request', (request) => origins.add(new URL(request.url()).origin));
  await page.goto(url);

  const loading = (act: () => Promise<unknown>) => Promise.all([page.waitForEvent('load'), act()]);
  const press = (name: string) => loading(() => page.getByRole('button', { name, exact: true }).click());
  return {
    page,
    loading,
    press,
    follow: (name: string | RegExp) => loading(() => page.getByRole('link', { name, exact: true }).first().click()),
    /** Keeps each page from now on at its first moment, when the second half of a double click arrives. */
    holdFirstMoment: () =>
      page.addInitScript(
        'addEventListener("DOMContentLoaded", () => document.getAnimations().forEach((a) => a.pause()))',
      ),
    takesClicks: (name: string) =>
      page.getByRole('button', { name, exact: true }).evaluate((button) => {
        const { x, y, width, height } = button.getBoundingClientRect();
        return button.ownerDocument.elementFromPoint(x + width / 2, y + height / 2) === button;
      }),
    /** Where a button's middle is on the screen. */
    async placeOf(name: string) {
      const { x, y, width, height } = (await page.getByRole('button', { name, exact: true }).boundingBox())!;
      return [x + width / 2, y + height / 2] as const;
    },
    /** As the browser's own setting does. Its usual size is 16. */
    async setTextSize(standard: number) {
      const session = await context.newCDPSession(page);
      await session.send('Page.setFontSizes', { fontSizes: { standard } });
    },
    text: (selector = 'main') => page.locator(selector).innerText(),
    rows: () => page.locator('.row').allInnerTexts(),
    async signIn(token = OWNER_TOKEN) {
      await page.getByLabel('Owner token').fill(token);
      await press('Sign in');
    },
    /** No text became markup, nothing is wider than the phone, and nothing came from elsewhere. */
    async expectSound() {
      expect(await page.locator('script:not(#chat-script), img, marquee').count()).toBe(0);
      expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(PHONE.width);
      expect([...origins]).toEqual([new URL(url).origin]);
    },
  };
}

export async function signedInTab(...options: Parameters<typeof openTab>) {
  const tab = await openTab(...options);
  await tab.signIn();
  return tab;
}

/** Ends TLS in front of an app, and drops `Sec-Fetch-Site`, which older browsers do not send. */
export async function startTlsProxy(target: string, { keepsHost }: { keepsHost: boolean }) {
  const pem = join(tempFolder(), 'localhost.pem');
  const args = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost'.split(' ');
  spawnSync('openssl', [...args, '-keyout', `${pem}.key`, '-out', pem]);
  const server = createServer({ key: readFileSync(`${pem}.key`), cert: readFileSync(pem) }, (incoming, outgoing) => {
    const { 'sec-fetch-site': _, host, ...rest } = incoming.headers;
    const options = { method: incoming.method, headers: { ...rest, ...(keepsHost && { host }) } };
    const forwarded = request(target + incoming.url, options, (answer) =>
      answer.pipe(outgoing.writeHead(answer.statusCode!, answer.headers)),
    );
    incoming.pipe(forwarded.on('error', () => outgoing.destroy()));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

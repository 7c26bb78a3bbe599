import { pathToFileURL } from 'node:url';
import axe from 'axe-core';
import type { Browser, Locator, Page } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import report from '../../src/cli/commands/report/index.js';

export const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };

/** The project's report, which must log no error and ask for nothing but itself. */
export async function openReport(browser: Browser, project, options: object, device: object) {
  const url = pathToFileURL((await project.json(report, options)).file).href;
  const page = await browser.newPage({
    viewport: { width: 1280, height: 1400 },
    offline: true,
    permissions: ['clipboard-read', 'clipboard-write'],
    ...device,
  });
  page.setDefaultTimeout(20_000);
  const surprises: string[] = [];
  page.on('pageerror', (error) => surprises.push(error.message));
  page.on('console', (message) => surprises.push(message.text()));
  page.on('request', (request) => request.url() === url || surprises.push(request.url()));
  onTestFinished(async () => {
    await page.close();
    expect(surprises).toEqual([]);
  });
  await page.goto(url);
  return page;
}

/** What axe finds by its default rules, each with the first element at fault. */
export async function findViolations(page: Page): Promise<string[]> {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate<axe.AxeResults>(
    "axe.run({ preload: false, resultTypes: ['violations'] })",
  );
  return violations.map(({ id, nodes: [node] }) => `${id}: ${node?.html} ${node?.failureSummary}`);
}

/** Real touch events, so that the browser decides whether they scroll. */
export async function swipe(page: Page, from: Locator, to: Locator): Promise<void> {
  await from.evaluate((element) => element.scrollIntoView({ block: 'center' }));
  const [a, b] = [await from.boundingBox(), await to.boundingBox()];
  const pointAt = (share: number) => ({
    x: a.x + a.width / 2 + (b.x - a.x) * share,
    y: a.y + a.height / 2 + (b.y - a.y) * share,
  });
  const input = await page.context().newCDPSession(page);
  await input.send('Input.dispatchTouchEvent', { type: 'touchStart', touchPoints: [pointAt(0)] });
  // It rests at the end, so that the page is not flung on.
  for (const share of [0.1, 0.2, 0.4, 0.6, 0.8, 1, 1, 1, 1])
    await input.send('Input.dispatchTouchEvent', {
      type: 'touchMove',
      touchPoints: [pointAt(share)],
    });
  await input.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
}

import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import report from '../../src/cli/commands/report/index.js';
import { selectModels } from '../../src/manifest/selectors.js';
import { bikes, daily } from '../cli/bikes.js';
import { launchBrowser } from '../support/browser.js';
import { rangesIn } from '../support/world.js';

let browser;
beforeAll(async () => void (browser = await launchBrowser()));
afterAll(() => browser?.close());

/** The page, which must log no error and ask for nothing but itself. */
async function opened(project, options = {}, colorScheme = 'light') {
  const url = pathToFileURL((await project.json(report, options)).file).href;
  const page = await browser.newPage({
    viewport: { width: 1280, height: 1400 },
    offline: true,
    colorScheme,
  });
  const surprises = [];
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

const batch = (page, start) => page.locator(`.cell[title^="${start} "]`);
const command = (page) => page.locator('#command').textContent();

test('a click, a drag or the keyboard gives a backfill that redoes just that range', async () => {
  const project = await bikes();
  await project.addRide('2031-05-04', 0, '2031-05-09 00:00');
  await project.run();
  const page = await opened(project);
  expect(await page.locator('#detail h3').textContent()).toMatch(/^rides .*failed/);
  expect(await page.locator('#detail button.cell').allTextContents()).toEqual(
    '01 02 03 ✕ 05 06 07 08 09 10'.split(' '),
  );
  expect(await page.locator('#lateness').textContent()).toContain('2 rows');

  await batch(page, '2031-05-04').click();
  expect(await command(page)).toBe(
    'tidemark backfill --select rides --start 2031-05-04 --end 2031-05-05',
  );
  await batch(page, '2031-05-06').focus();
  await page.keyboard.press('Shift+Enter');
  expect(await command(page)).toContain('--start 2031-05-04 --end 2031-05-07');
  await page.locator('input[name=end]').fill('2031-02-30');
  expect(await page.locator('.commands').isVisible()).toBe(false);

  await batch(page, '2031-05-08').dragTo(batch(page, '2031-05-06'));
  expect(await page.locator('.cell[aria-pressed=true]').count()).toBe(3);
  const run = await project.run(JSON.parse(await page.locator('#input').textContent()));
  expect(rangesIn(run, 'rides')).toEqual(['2031-05-06/2031-05-09']);

  await page.locator('.node[data-model=leaderboard]').click();
  expect(await command(page)).toBe('tidemark run --select leaderboard');
  await page.locator('#runs summary').first().click();
  expect(await page.locator('#runs .inside').first().innerText()).toMatch(
    /blocked: station_days.*tidemark retry run-/s,
  );
});

test('calendars of other units, and of several pages', async () => {
  const by = (unit, begin) =>
    `${daily('started_at').replace("'day'", `'${unit}'`).replace('2031-05-01', begin)} select * from {{ ref('stg_rides') }}`;
  const page = await opened(
    await bikes({
      'models/hourly.sql': by('hour', '2031-04-01'),
      'models/monthly.sql': by('month', '2029-11-01'),
      'models/by_interval.sql': `MODEL (name by_interval, kind INCREMENTAL_BY_TIME_RANGE (time_column started_at), start '2030-12-02', cron '@daily', interval_unit 'day');
SELECT started_at FROM raw.rides WHERE started_at BETWEEN @start_dt AND @end_dt`,
    }),
  );
  const chosen = async (model, start) => {
    await page.locator(`tr[data-model=${model}]`).click();
    while ((await batch(page, start).count()) === 0) await page.getByText('Earlier').click();
    await batch(page, start).click();
    return (await command(page)).replace(/.*--start /, '');
  };
  expect(await chosen('hourly', '2031-04-01T23:00Z')).toBe('2031-04-01T23:00Z --end 2031-04-02');
  expect(await chosen('monthly', '2030-12-01')).toBe('2030-12-01 --end 2031-01-01');
  expect(await chosen('by_interval', '2031-02-28')).toBe('2031-02-28 --end 2031-03-01');
});

test("users' text stays text", async () => {
  const text = '</script></template><img src=x onerror=alert(1)>&amp;"';
  const project = await bikes({
    "models/it's_<b>.sql": `${daily('t')} select '${text}'::int as n, '2031-05-02'::date as t`,
    'models/constructor.sql': 'select 1 as one',
  });
  await project.run({ select: "it's_<b>" });
  const page = await opened(project);
  expect(await page.locator('img').count()).toBe(0);
  expect(await page.locator('#detail .error').first().textContent()).toContain(text);
  await batch(page, '2031-05-02').click();
  expect(await command(page)).toContain(`--select 'it'\\''s_<b>' --start`);
});

test('at 500 models, in the dark, one can be found, and is brought into view', async () => {
  const models = Array.from({ length: 500 }, (_, n) => {
    const parents =
      n < 50 ? ['rides'] : [n - 50, n - 50 - (n % 7)].map((other) => `m_${Math.max(0, other)}`);
    const reads = parents.map((name) => `select started_at from {{ ref('${name}') }}`);
    return [`models/m_${n}.sql`, `${daily('started_at')} ${reads.join(' union all ')}`];
  });
  const project = await bikes(Object.fromEntries(models));
  const page = await opened(project, { stateOnly: true }, 'dark');
  expect(project.opened).toEqual(new Set(['store']));
  await page.locator('#filter').fill('m_487');
  await page.locator('tr[data-model]:visible').click();
  const [node, canvas] = await Promise.all(
    ['.node.chosen', '.canvas'].map((it) => page.locator(it).boundingBox()),
  );
  expect(node.y).toBeGreaterThan(canvas.y);
  expect(node.y + node.height).toBeLessThan(canvas.y + canvas.height);
  expect(node.x + node.width).toBeLessThan(canvas.x + canvas.width);
  const related = selectModels(await project.compile(), { select: ['+m_487+'], exclude: [] });
  expect(await page.locator('.node[data-model]:not(.apart)').count()).toBe(related.length);

  const overlaps = await page.locator('.node rect').evaluateAll((rects) => {
    const boxes = rects.map((rect) => rect.getBoundingClientRect());
    const meet = (a, b) =>
      a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    return boxes.filter((a) => boxes.some((b) => meet(a, b))).length;
  });
  expect(overlaps).toBe(0);
  expect(await page.evaluate('getComputedStyle(document.body).backgroundColor')).toBe(
    'rgb(15, 21, 27)',
  );
});

import { expect, it } from 'vitest';
import { OWNER_TOKEN } from '../support/app.js';
import { describeInBrowser, openTab } from '../support/browser.js';
import { startRefundApp } from '../support/refund-app.js';

describeInBrowser('the page of approvals', () => {
  it('lets the owner sign in, approve and deny on a phone, and shows markup as text', async () => {
    const { ask, refunds } = await startRefundApp();
    const markup = `<script>document.title='ran'</script><b>${'x'.repeat(200)}</b>`;
    const link = await ask({ text: markup, author: { fullName: '<img src=x>' } });
    await ask('no reason');

    const { page } = await openTab(link, { colorScheme: 'light' });
    const press = (name: string) => page.getByRole('button', { name, exact: true }).click();
    const background = () => page.evaluate('getComputedStyle(document.body).backgroundColor');

    await page.getByLabel('Owner token').fill('a wrong token');
    await press('Sign in');
    expect(await page.getByRole('alert').textContent()).toBe('That is not the owner token.');
    await page.getByLabel('Owner token').fill(OWNER_TOKEN);
    await press('Sign in');

    expect(JSON.parse((await page.locator('pre').textContent())!)).toEqual({ reason: markup });
    expect([page.url(), await page.title(), await page.locator('script, b, img').count()]).toEqual([
      link,
      'Approval',
      0,
    ]);
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(360);
    const light = await background();
    await page.emulateMedia({ colorScheme: 'dark' });
    expect(await background()).not.toBe(light);

    await press('Approve');
    expect(await page.getByRole('status').textContent()).toBe('Request approved.');
    await page.getByRole('link', { name: 'Approvals' }).click();
    await page.getByRole('link', { name: /refund/ }).click();
    await press('Deny');
    expect(await page.getByRole('status').textContent()).toBe('Request denied.');
    expect(await refunds()).toEqual([markup]);

    await press('Sign out');
    await page.getByLabel('Owner token').waitFor();
    expect((await page.goto(link))?.status()).toBe(401);
  });
});

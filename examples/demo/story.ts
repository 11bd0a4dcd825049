import Database from 'better-sqlite3';
import { heading, row } from './print.js';
import { correctRelease } from './release.js';
import { ADA, check, createStage, STRANGER, type Stage } from './stage.js';

/** Plays a conversation offline, and throws if any of it goes wrong. */
export async function playStory(): Promise<void> {
  heading('A support bot on chatlane, offline');
  row('real', 'the Telegram adapter, HTTP, the SQLite store, the console');
  row('not real', "Telegram's Bot API is a stand-in on loopback, and the model is scripted");

  const stage = await createStage();
  try {
    await stage.app.start();
    await everydayMessages(stage);
    await storeOutage(stage);
    await approveRefund(stage, await askForRefund(stage));
    await streamedAnswer(stage);
  } finally {
    await stage.close();
  }
  await correctRelease();

  heading('Every reply arrived, once.');
  console.log('To type to this bot yourself: npm start -- --chat');
  console.log('To look at its runs in a browser: npm start -- --console');
  console.log('To talk to this bot on Telegram: TELEGRAM_BOT_TOKEN=<token> ALLOWED_USERS=<your user id> npm start');
}

async function everydayMessages({ update, deliver, expectReply }: Stage) {
  heading('1. A question and its reply');
  const question = update(ADA, 'Where is order 1043?');
  await deliver(question);
  await expectReply(/1043.*on its way/);

  heading('2. Telegram delivers the same message again');
  await deliver(question);
  await expectReply('none');

  heading('3. A stranger writes');
  await deliver(update(STRANGER, 'Refund order 1043 to me.'));
  await expectReply('none');
}

async function storeOutage({ file, update, deliver, expectReply }: Stage) {
  heading('4. The store is down, so Telegram is asked to deliver again');
  const question = update(ADA, 'And order 1042?');
  const other = new Database(file);
  try {
    other.exec('BEGIN IMMEDIATE');
    row('store', "another connection holds SQLite's write lock; the retries take 3 s", 'yellow');
    await deliver(question, 503);
  } finally {
    other.close();
  }
  row('store', 'the lock is released, and Telegram delivers again', 'yellow');
  await deliver(question);
  await expectReply(/1042.*delivered/);
}

async function streamedAnswer({ update, deliver, expectReply }: Stage) {
  heading('7. A longer answer is streamed into one message, and its Markdown becomes styling');
  await deliver(update(ADA, 'How do I brew green tea?'));
  await expectReply(/^Let the water cool to 80 °C.*two minutes\.$/s, { edits: 1 });
}

async function askForRefund({ orders, reports, update, deliver, expectReply }: Stage): Promise<string> {
  heading('5. The bot remembers which order "it" is, and the refund waits for the owner');
  await deliver(update(ADA, 'It came broken. Please refund it.'));
  // Ada only hears that it waits. This desk has no chat for its staff, so the link goes to onError.
  await expectReply(/asked a colleague/);
  const link = /http\S+/.exec(reports.at(-1) ?? '')?.[0];
  check(link, 'the owner got no link');
  row('shop', `${orders.get('1042')?.refundedEuros} euros refunded`, 'yellow');
  check(orders.get('1042')?.refundedEuros === 0, 'the refund did not wait');
  return link;
}

async function approveRefund({ app, orders, ownerToken, expectReply }: Stage, link: string) {
  heading('6. The owner approves it in the console');
  const submit = (url: string, form: Record<string, string>, cookie = '') =>
    fetch(url, {
      method: 'POST',
      headers: { origin: app.url!, cookie },
      body: new URLSearchParams(form),
      redirect: 'manual',
    });

  const byLink = await submit(link, { decision: 'approve' });
  row('Stranger', `tries to approve with the link alone: answered ${byLink.status}`, 'cyan');
  check(byLink.status === 401, 'the link alone should grant nothing');

  const signedIn = await submit(`${app.url}/approvals/sign-in`, { token: ownerToken });
  const [pending] = await app.engine.approvals.list();
  row('Owner', `signs in, and approves\n${pending?.tool} ${JSON.stringify(pending?.arguments)}`, 'magenta');
  await submit(link, { decision: 'approve' }, signedIn.headers.getSetCookie()[0]?.split(';')[0]);

  await expectReply(/refunded order 1042/);
  row('shop', `${orders.get('1042')?.refundedEuros} euros refunded`, 'yellow');
  check(orders.get('1042')?.refundedEuros === 24, 'the refund was not made');
}

import { join } from 'node:path';
import { createSqliteStore } from 'chatlane/sqlite';
import { createTestClock } from 'chatlane/testing';
import { expect, it, onTestFinished } from 'vitest';
import { createAssistant } from '../../examples/team-assistant/assistant.js';
import { type Answer, anthropic, latest, startModel } from '../host/support/providers.js';
import { until } from '../host/support/rig.js';
import { tempFolder } from '../host/support/stores.js';
import slack from '../platforms/rich/slack.js';
import telegram from '../platforms/rich/telegram.js';
import type { Said } from '../platforms/support/platform.js';
import { startStandIn } from '../platforms/support/stand-in.js';
import { gate } from '../support/channel.js';

const THREAD = '1700000000.000001';
const call = (tool: string, input: object): Answer => ({ call: [tool, JSON.stringify(input)] });

/** What the model does for the latest message, and what it says once that is done. */
function script(request: string, asked: string, results: number): Answer {
  const choose = call('askUser', { question: 'Which?', options: ['1.4', '1.5'] });
  const deploy = (to: string) => call('deploy', { version: '1.5', to });
  if (asked.includes('ship it'))
    return [call('versions', {}), choose, call('build', { version: '1.5' }), deploy('production')][results]!;
  if (asked.includes('use staging'))
    return results
      ? { text: request.includes('1.5 is live on staging') ? 'It is **live**.' : 'What?' }
      : deploy('staging');
  if (asked.includes('as a table')) return results ? { text: 'There.' } : call('attach', { name: 'a.csv', csv: 'a,b' });
  if (asked.includes('digest')) return { text: 'All quiet.' };
  if (asked.includes('translate')) return { text: asked.includes('Guten Morgen') ? 'Good morning' : 'What?' };
  if (asked.includes('colour')) return { text: request.includes(btoa('screenshot')) ? 'Red.' : 'What?' };
  return { text: request.includes('The build is red') ? 'A flaky test.' : 'What?' };
}

async function startPlatform(rich: typeof slack | typeof telegram) {
  const { platform, chat } = rich.create();
  return { name: rich.name, platform, chat, api: await startStandIn(platform) };
}

it("plays a team's day on Slack and Telegram", async () => {
  const [office, phone] = [await startPlatform(slack), await startPlatform(telegram)];
  const { model, prompts } = await startModel(anthropic, (seen, body) => {
    const { text, results } = latest(seen);
    return script(JSON.stringify(body), text, results.length);
  });
  const [clock, errors] = [createTestClock(), [] as Error[]];
  const { bot, digest, mcp } = await createAssistant({
    adapters: [office.platform.createAdapter(office.api), phone.platform.createAdapter(phone.api)],
    store: createSqliteStore({ path: join(tempFolder(), 'bot.sqlite') }),
    onError: (error) => errors.push(error),
    model,
    clock,
    buildMs: 0,
    members: ['slack:UADA', 'telegram:7'],
    leads: ['slack:ULEAD'],
    room: { adapter: 'slack', threadId: 'slack:C2:' },
  });
  // The build lasts until the test ends it.
  const [made, building, built] = [[] as unknown[], gate(), gate()];
  bot.execution.use((ctx, next) => {
    ctx.aroundTool(async (call, next) => {
      await next();
      if (call.name === 'build') await (building.open(), built.opened);
      if (call.outcome && ['build', 'deploy'].includes(call.name)) made.push([call.name, call.input]);
    });
    return next();
  });
  await bot.start();
  onTestFinished(async () => {
    built.open();
    digest.stop();
    await bot.stop();
    await mcp.close();
  });

  let lastId = 1;
  const deliver = ({ name, platform }: typeof office, body: string, type = 'application/json') => {
    const headers = { 'content-type': type, ...platform.sign(body, { forged: false, attempt: 0 }) };
    return bot.fetch(new Request(`http://localhost/channels/chat/${name}`, { method: 'POST', body, headers }));
  };
  const say = (on: typeof office, said: Said) =>
    deliver(
      on,
      JSON.stringify(on.platform.event({ id: ++lastId, text: '', chat: 'direct', from: 'person', ...said }, on.api)),
    );
  const inThread = (text: string, mention = false) =>
    say(office, { text, mention, chat: 'group', raw: { thread_ts: THREAD } });
  async function click(user: string, label: string) {
    const post = office.api.calls.findLast(({ body }) => body.blocks?.includes(`"${label}"`))!.body;
    const control = JSON.parse(post.blocks)
      .at(-1)
      .elements.find(({ text }) => text.text === label);
    const { ts } = posted.findLast(({ labels }) => labels.includes(label))!;
    const payload = {
      type: 'block_actions',
      trigger_id: `trigger.${++lastId}`,
      user: { id: user, username: user },
      channel: { id: post.channel },
      container: { type: 'message', message_ts: ts },
      message: { ts, thread_ts: post.thread_ts },
      actions: [{ ...control, action_ts: `1700000003.${lastId}` }],
    };
    await deliver(
      office,
      String(new URLSearchParams({ payload: JSON.stringify(payload) })),
      'application/x-www-form-urlencoded',
    );
  }
  const posted: { ts: string; labels: string }[] = [];
  const { send } = bot.channel;
  bot.channel.send = async (message, ...rest) => {
    const receipt = await send(message, ...rest);
    posted.push({
      ts: receipt.ids[0]!,
      labels: message.kind === 'approval' ? 'Approve' : JSON.stringify(message.buttons ?? []),
    });
    return receipt;
  };
  /** Lets a burst end and all runs finish, and returns the chat's latest message. */
  async function heard({ chat }: typeof office) {
    let idle = false;
    void bot.engine.idle().then(() => (idle = true));
    await until(() => clock.advance(250).then(() => idle));
    return chat.messages().at(-1)!;
  }

  // Called into a thread, it reads what came before, and then follows without being named.
  const earlier = { type: 'message', user: 'UOTHER', ts: THREAD, thread_ts: THREAD, text: 'The build is red' };
  office.api.intercept('conversations.replies', () => ({ json: { ok: true, messages: [earlier] } }));
  await inThread('why?', true);
  expect((await heard(office)).text).toBe('A flaky test.');
  await inThread('then ship it');
  expect(await heard(office)).toMatchObject({ text: 'Which?', buttons: [{ label: '1.4' }, { label: '1.5' }] });

  // The choice is a click. The build is slow, and meanwhile Ada changes her mind.
  await click('UADA', '1.5');
  await building.opened;
  await until(() => clock.advance(250).then(() => office.chat.messages().at(-1)!.text.includes('⏳ Building')));
  await inThread('no, use staging');
  built.open();

  // Only a lead can approve what follows.
  expect((await heard(office)).text).toContain('needs approval');
  expect(office.chat.messages().at(-2)!.text).toMatch(/"deploy".*"staging"/s);
  await click('UADA', 'Approve');
  await heard(office);
  expect(made).toEqual([['build', { version: '1.5' }]]);
  await click('ULEAD', 'Approve');
  expect(await heard(office)).toMatchObject({ text: 'It is live.', bold: ['live'] });
  expect(made.slice(1)).toEqual([['deploy', { version: '1.5', to: 'staging' }]]);
  expect(office.chat.messages().map(({ text }) => text)).toEqual([
    'A flaky test.',
    expect.stringMatching(/^Which\?\s+Answered: 1\.5$/),
    expect.stringContaining('Approved by'),
    expect.stringContaining('needs approval'),
    'It is live.',
  ]);

  // On the phone: a quote, a picture and its question as one burst, a file, and a change of mind.
  const quoted = {
    message_id: 1,
    date: 1,
    chat: { id: 7, type: 'private' },
    from: { id: 8, first_name: 'Bo' },
    text: 'Guten Morgen',
  };
  await say(phone, { text: 'translate this', raw: { reply_to_message: quoted } });
  expect((await heard(phone)).text).toBe('Good morning');
  phone.api.files.set(`file-${lastId + 1}`, Buffer.from('screenshot'));
  await say(phone, { file: { name: 'a.png', mimeType: 'image/png', bytes: Buffer.from('screenshot') } });
  await say(phone, { text: 'what colour is it?' });
  await heard(phone);
  await say(phone, { text: 'all that as a table' });
  await heard(phone);
  const asked = prompts.length;
  await say(phone, { text: 'write me a novel' });
  await say(phone, { text: 'Stop!' });
  await heard(phone);
  await until(() => phone.chat.messages().length === 5);
  expect(phone.chat.messages().map(({ text, file }) => file?.name ?? text)).toEqual([
    'Good morning',
    'Red.',
    'a.csv',
    'There.',
    expect.stringMatching(/stop/i),
  ]);
  expect(prompts).toHaveLength(asked);

  // Two machines' clocks strike nine.
  await digest.trigger();
  await digest.trigger();
  await heard(office);
  expect(office.chat.messages().filter(({ text }) => text === 'All quiet.')).toHaveLength(1);
  expect(errors).toEqual([]);
});

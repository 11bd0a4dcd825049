import { expect, it } from 'vitest';
import gchat from './rich/gchat.js';
import slack from './rich/slack.js';
import teams from './rich/teams.js';
import { startRich } from './support/rich.js';
import { until } from './support/waiting.js';

type Bot = Awaited<ReturnType<typeof startRich>>;

/** Each clicks the first button of a posted message, as its platform would. */
function clickOnSlack({ channel, platform, api }: Bot, { blocks }) {
  const actions = JSON.parse(blocks).at(-1).elements;
  const click = { type: 'block_actions', user: { id: 'UADA' }, channel: { id: 'D1' }, message: { ts: '1.1' }, actions };
  const body = new URLSearchParams({ payload: JSON.stringify(click) }).toString();
  const headers = {
    'content-type': 'application/x-www-form-urlencoded',
    ...platform.sign(body, { forged: false, attempt: 0 }),
  };
  return channel.in!({ request: new Request(api.url, { method: 'POST', headers, body }), subpath: 'slack' });
}

const clickOnTeams = (bot: Bot, { attachments }) =>
  bot.say({ text: '', raw: { value: attachments[0].content.actions[0].data } });

function clickOnGoogleChat(bot: Bot, { cardsV2 }) {
  const { action } = cardsV2[0].card.sections[0].widgets[0].buttonList.buttons[0].onClick;
  const parameters = Object.fromEntries(action.parameters.map(({ key, value }) => [key, value]));
  const buttonClickedPayload = { space: { name: 'spaces/D1' }, message: { name: 'spaces/D1/messages/1' } };
  return bot.deliver({ commonEventObject: { parameters }, chat: { user: { name: 'users/7' }, buttonClickedPayload } });
}

it.each([
  ['Slack', slack, clickOnSlack],
  ['Teams', teams, clickOnTeams],
  ['Google Chat', gchat, clickOnGoogleChat],
])('gets back the id and the value of a button from %s', async (_, rich, click) => {
  const bot = await startRich(rich);
  const clicks: object[] = [];
  bot.sdk.onAction(({ actionId, value }) => void clicks.push({ id: actionId, value }));
  const data = { id: 'a:b "é"', value: '<&> {{emoji:wave}}\n@ada' };
  await bot.send({ body: 'Pick', buttons: [{ ...data, label: 'One' }] });
  await click(bot, bot.api.calls.at(-1)!.body);
  await until(() => clicks.length > 0);

  expect(clicks).toEqual([data]);
});

import { listen } from './listen.js';

const BOT = { id: 99, is_bot: true, first_name: 'Bot', username: 'helpbot' };

/** As little of Telegram's and Slack's APIs as a bot needs. `onPost` hears of each reply. */
export function startApi(onPost: () => void = () => {}) {
  let lastId = 0;
  function answer(method: string | undefined): object {
    if (method === 'sendMessage' || method === 'chat.postMessage') onPost();
    if (method === 'getMe') return { result: BOT };
    if (method === 'sendMessage')
      return { result: { message_id: ++lastId, date: 1, chat: { id: -1, type: 'supergroup' }, from: BOT, text: 'ok' } };
    if (method === 'auth.test') return { user_id: 'UBOT', bot_id: 'BBOT', user: 'helpbot', team_id: 'T1' };
    if (method === 'users.info') return { user: { id: 'UADA', name: 'ada', profile: { display_name: 'ada' } } };
    return { result: true, channel: 'C1', ts: `${++lastId}.000000` };
  }
  return listen((request, response) => {
    request.resume().on('end', () => {
      response
        .setHeader('content-type', 'application/json')
        .end(JSON.stringify({ ok: true, ...answer(request.url?.split('/').at(-1)) }));
    });
  });
}

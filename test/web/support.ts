import { AbstractChat, DefaultChatTransport, type UIMessage, validateUIMessages } from 'ai';
import { createBot } from 'chatlane/bot';
import { createMemoryStore } from 'chatlane/engine';
import { createTestClock } from 'chatlane/testing';
import { createWebChatAdapter } from 'chatlane/web';
import { onTestFinished } from 'vitest';

export const textsOf = ({ parts }: UIMessage) => parts.map((part) => (part.type === 'text' ? part.text : part.type));
export const linesOf = (messages: UIMessage[]) => messages.map((one) => `${one.role}: ${textsOf(one).join(' | ')}`);
export const userMessage = (text: string, id = 'm1') => ({ id, role: 'user', parts: [{ type: 'text', text }] });

/** The client behind `useChat`, with its state in an array. */
class Client extends AbstractChat<UIMessage> {
  readonly data: string[];
  readonly finishes: unknown[];
  readonly statuses: any[];

  constructor(api: string, user: string, id: string) {
    const [data, finishes, statuses] = [[] as string[], [] as unknown[], [] as unknown[]];
    const state: any = {
      status: 'ready',
      messages: [],
      pushMessage: (message) => state.messages.push(structuredClone(message)),
      popMessage: () => state.messages.pop(),
      replaceMessage: (index, message) => (state.messages[index] = structuredClone(message)),
      snapshot: structuredClone,
    };
    super({
      id,
      state,
      transport: new DefaultChatTransport({ api, headers: { 'x-user': encodeURIComponent(user) } }),
      onData(part) {
        if (part.type === 'data-status') statuses.push(part.data);
        else data.push(part.type);
      },
      onFinish: ({ finishReason }) => void finishes.push(finishReason),
    });
    this.data = data;
    this.finishes = finishes;
    this.statuses = statuses;
  }

  lines = () => linesOf(this.messages);

  /** Clicks the latest button with this label. */
  click(label: string) {
    const all = this.messages.flatMap(({ parts }) => parts).filter(({ type }) => type === 'data-buttons') as any[];
    const { messageId, buttons } = all.at(-1).data;
    const { id, value } = buttons.find((button) => button.label === label);
    return this.sendMessage({ role: 'user', parts: [{ type: 'data-click', data: { messageId, id, value } }] });
  }
}

/** A bot with a web chat, on a port of its own. A request's user is in a header. */
export async function startWeb({ web: options, edit, ...rest }: any = {}) {
  const [clock, errors] = [rest.clock ?? createTestClock(), [] as Error[]];
  const getUser = ({ headers }) =>
    headers.get('x-user') && { id: decodeURIComponent(headers.get('x-user')), name: 'Ada' };
  const web = createWebChatAdapter({ getUser, ...options });
  const bot = createBot({
    adapters: [web],
    allowMessage: () => true,
    agent: rest.agents ? undefined : ({ input, context }) => context.reply(`Re: ${input.message.text}`),
    store: createMemoryStore(),
    http: { port: 0 },
    onError: (error) => errors.push(error),
    clock,
    ...rest,
  });
  edit?.(bot);
  await bot.start();
  onTestFinished(async () => {
    // A test that has failed may have left a run waiting.
    const hurry = setTimeout(() => void clock.advance(60_000), 2000);
    await bot.stop().finally(() => clearTimeout(hurry));
  });

  const url = `${bot.url}/channels/chat/web`;
  const ask = (query: string, user: string, init: RequestInit = {}) =>
    fetch(url + query, { ...init, headers: { 'x-user': encodeURIComponent(user), ...(init.headers as object) } });
  const postBody = (body: any, user = 'ada', init: RequestInit = {}) =>
    ask('', user, { method: 'POST', headers: { 'content-type': 'application/json' }, body, ...init });
  async function load(user = 'ada', id = 'c1', more = {}) {
    const { messages } = await (await ask(`?${new URLSearchParams({ id, ...more }).toString()}`, user)).json();
    return messages.length > 0 ? validateUIMessages({ messages }) : [];
  }
  return {
    bot,
    web,
    clock,
    errors,
    ask,
    postBody,
    load,
    status: async (user = 'ada') => (await (await ask('?id=c1', user)).json()).status,
    address: bot.channel.to({ adapter: 'web', threadId: web.threadId('ada', 'c1') }),
    client: (user = 'ada', id = 'c1') => new Client(url, user, id),
    post: (text: string, id = 'm1', user = 'ada', init?: RequestInit) =>
      postBody(JSON.stringify({ id: 'c1', messages: [userMessage(text, id)] }), user, init),
    lines: async (user?: string, id?: string) => linesOf(await load(user, id)),
    /** Moves the clock until a stream's next update has reached the client. */
    async updated(client: Client) {
      await clock.advance(200);
      return client.lines().at(-1);
    },
  };
}

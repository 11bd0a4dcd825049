import { randomUUID } from 'node:crypto';
import { Readable, Stream } from 'node:stream';
import { styleText } from 'node:util';
import { type Adapter, type ChatInstance, Message } from 'chat';
import { z } from 'zod';
import { Choices } from './choices.js';
import { type Paint, printable, styleMarkdown } from './markdown.js';
import { type AdapterProfile, type ChatAdapter, checkOptions, type Draft } from './public.js';
import { type Output, openPipe, openScreen, type Screen } from './screen.js';

export interface TerminalOptions {
  /** Default: `process.stdin`. */
  input?: Readable & { isTTY?: boolean };
  /** Default: `process.stdout`. */
  output?: Output;
  /** Who types. A string is the id. Default: `you`. */
  user?: string | { id: string; name?: string };
}

export interface TerminalAdapter extends ChatAdapter {
  /** Once started: resolves when the input has ended, and each of its lines is stored or has failed. */
  inputEnded(): Promise<void>;
}

const idSchema = z.string().regex(/^\P{Cc}{1,64}$/u, 'expected 1 to 64 characters, and no control character');
const optionsSchema = z.strictObject({
  input: z.custom((value) => value instanceof Readable, 'expected a readable stream').optional(),
  output: z.custom((value) => value instanceof Stream && 'write' in value, 'expected a writable stream').optional(),
  user: z
    .union([idSchema, z.strictObject({ id: idSchema, name: z.string().optional() })], 'expected an id or { id, name }')
    .optional(),
});

/**
 * A chat in the terminal: each line is a direct message.
 *
 * @example createBot({ adapters: [createTerminalAdapter()], allowMessage: () => true, agent });
 */
export function createTerminalAdapter(options: TerminalOptions = {}): TerminalAdapter {
  checkOptions('createTerminalAdapter', optionsSchema, options);
  const { input = process.stdin, output = process.stdout, user = 'you' } = options;
  const { id: userId, name = userId } = typeof user === 'string' ? { id: user } : user;
  const author = { userId, userName: name, fullName: name, isBot: false, isMe: false };
  const threadId = `terminal:${userId}`;
  const isInteractive = input.isTTY && output.isTTY && process.env.TERM !== 'dumb';
  const paint: Paint = (style, text) => (output.isTTY ? styleText(style, text, { stream: output }) : text);
  const choices = new Choices();
  let screen: Screen | undefined;
  let closed: Promise<unknown> | undefined;
  let handedOver: Promise<unknown> | undefined;

  function render(id: string, { kind, text, buttons }: Draft): string {
    const body = kind === 'markdown' ? styleMarkdown(text, paint) : printable(text);
    return [body, ...choices.offer(id, buttons).map((line) => paint('bold', line))].join('\n');
  }

  async function post(_threadId: string, draft: Draft) {
    const id = randomUUID();
    screen?.add(render(id, draft), id);
    return { id, threadId, raw: draft.text };
  }

  const edits: AdapterProfile['edits'] = {
    everyMs: 50,
    async edit(_threadId, id, draft) {
      const text = render(id, draft);
      if (screen?.change(id, text)) return;
      screen?.add(paint('dim', '(edited)'));
      screen?.add(text, id);
    },
    async remove(_threadId, id) {
      choices.close(id);
      screen?.change(id);
    },
  };

  async function handOver(chat: ChatInstance, text: string): Promise<void> {
    const self = adapter as unknown as Adapter;
    const choice = choices.find(text);
    if (choice) {
      await chat.processAction({ ...choice, adapter: self, threadId, user: author, raw: text }, undefined);
      return choices.close(choice.messageId);
    }
    const message = new Message({
      id: randomUUID(),
      threadId,
      text,
      formatted: { type: 'root', children: [{ type: 'paragraph', children: [{ type: 'text', value: text }] }] },
      raw: text,
      author,
      metadata: { dateSent: new Date(), edited: false },
      attachments: [],
    });
    await chat.processMessage(self, threadId, message);
  }

  const adapter: TerminalAdapter & Pick<Adapter, 'userName' | 'isDM' | 'disconnect'> = {
    name: 'terminal',
    userName: 'bot',
    chatlaneProfile: {
      markdown: true,
      post,
      edits: isInteractive ? edits : false,
      // With no edits, an answered question's choices would stay open, and take the numbers meant for the next.
      buttons: { links: false, questions: Boolean(isInteractive) },
      rate: false,
      // Its person is told at once, and sends it again.
      redelivers: true,
      // Nothing is delivered twice, so every click is a new one.
      readClick: () => ({ eventId: randomUUID() }),
    },
    async initialize(chat: ChatInstance) {
      const { lines, add } = (screen = (isInteractive ? openScreen : openPipe)(input, output));
      closed = new Promise((resolve) => lines.once('close', resolve));
      lines.on('line', (line) => {
        if (!line.trim()) return;
        const tell = () => add(paint('red', 'A message could not be stored. Please send it again.'));
        handedOver = Promise.all([handedOver, handOver(chat, line).catch(tell)]).then(() => {});
      });
      lines.on('SIGINT', () => {
        lines.close();
        // readline takes Ctrl-C as a key, so the process has had no signal.
        if (input === process.stdin && !process.emit('SIGINT', 'SIGINT')) process.kill(process.pid, 'SIGINT');
      });
      if (input.readableEnded) lines.close();
    },
    async inputEnded() {
      await closed;
      await handedOver;
    },
    disconnect: async () => screen?.close(),
    isDM: () => true,
    channelIdFromThreadId: (id) => id,
    handleWebhook: async () => new Response('The terminal takes no webhooks.', { status: 404 }),
    postMessage: (id, message: string | { raw?: string; markdown?: string; fallbackText?: string }) => {
      const { raw, markdown, fallbackText = '' } = typeof message === 'string' ? { raw: message } : message;
      return post(id, { kind: markdown ? 'markdown' : 'raw', text: markdown ?? raw ?? fallbackText, buttons: [] });
    },
  };
  return adapter;
}

import { type AttachmentFile, acceptAttachments, createChatIngressAdapter, splitText } from 'chatlane';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { type Bot, type BotOptions, startBot } from './support/bot.js';
import { startStandIn } from './support/stand-in.js';
import { ADA, BOT_NUMBER, refusal, twilio } from './support/twilio.js';
import { failureOf, withStoreDown } from './support/waiting.js';

const reports = ({ errors }: Bot) => errors.map(({ message }) => message);
const posted = ({ api }: Bot) => api.posts.map(({ text }) => text);
const file = { name: 'cat.png', mimeType: 'image/png', bytes: Buffer.from('a cat') };

describe('replies', () => {
  it('splits one of 2,000 characters', async () => {
    const bot = await startBot(twilio, { setUp: ({ outbound }) => outbound.use(splitText()) });
    await bot.send('x'.repeat(2000));

    expect(posted(bot).map(({ length }) => length)).toEqual([1600, 400]);
  });

  it('adds no character outside GSM-7 to Markdown', async () => {
    const bot = await startBot(twilio);
    const body = '# Hi @ada\n\n- **a** {{emoji:wave}}\n- [x] b\n\n---\n\n1. [ ] [c](https://example.com/)';
    await bot.channel.send({ kind: 'message', key: 'k', body, format: 'markdown' }, bot.address);

    expect(posted(bot)).toEqual(['Hi @ada\n\n- a {{emoji:wave}}\n[x] b\n\n---\n\n1. [ ] c (https://example.com/)']);
  });

  it.each([
    [21610, /may not post in that chat \(21610\).*text START/],
    [21211, /not found \(21211\).*number exists/],
    [21408, /\(21408\).*geo permissions/],
    [21617, /rejected it \(21617\)/],
  ])('explains the code %i, and does not retry', async (code, message) => {
    const bot = await startBot(twilio);
    bot.api.failPosts(refusal(400, code));
    const error = await failureOf(bot.send('hi'));

    expect(error).toMatchObject({ message: expect.stringMatching(message), retryable: false });
    expect(error.message).not.toContain(ADA);
  });

  it('names the credentials if none are set', async () => {
    vi.stubEnv('TWILIO_ACCOUNT_SID', '');
    onTestFinished(() => void vi.unstubAllEnvs());
    const bot = await startBot(twilio, { adapter: { accountSid: undefined } });

    expect(await failureOf(bot.send('hi'))).toMatchObject({
      message: expect.stringContaining('credentials are missing'),
      retryable: false,
    });
  });
});

describe('pictures', () => {
  async function start(options: BotOptions = {}) {
    const saved: string[] = [];
    const save = ({ data, mimeType }: AttachmentFile) => saved.push(`${mimeType}: ${String(data)}`);
    const setUp = ({ intake }) => intake.replace('checkText', acceptAttachments({ save }));
    return { ...(await startBot(twilio, { setUp, ...options })), saved };
  }

  it('starts one run for those with no text, after a 503 too', async () => {
    const bot = await start();
    bot.api.files.set('dog', Buffer.from('a dog'));
    const raw = { NumMedia: '2', MediaUrl1: `${bot.api.url}/Media/dog`, MediaContentType1: 'image/gif' };
    const event = bot.event({ text: '', file, raw });

    expect(await withStoreDown(bot, () => bot.deliver(event))).toBe(503);
    expect([await bot.deliver(event), await bot.deliver(event)]).toEqual([200, 200]);
    expect(bot.host.runs).toMatchObject([{ address: bot.address, input: { message: { author: { id: ADA } } } }]);
    expect(bot.saved.slice(0, 2)).toEqual(['image/png: a cat', 'image/gif: a dog']);
  });

  it.each([
    ['a picture', { text: '', file }, /it has attachments/],
    ['a picture with no status', { text: '', file, raw: { SmsStatus: '' } }, /it has attachments/],
    ['an empty text', { text: '' }, /it has no text/],
  ])('reports %s once, where no step takes it', async (_, said, report) => {
    const bot = await startBot(twilio);

    expect(await bot.say(said)).toBe(200);
    expect(reports(bot)).toEqual([expect.stringMatching(report)]);
  });

  it('hands a picture over once if the adapter has been wrapped before', async () => {
    const createAdapter: typeof twilio.createAdapter = (...args) => {
      const adapter = twilio.createAdapter(...args);
      createChatIngressAdapter(adapter);
      return adapter;
    };
    const bot = await startBot({ ...twilio, createAdapter });

    expect(await bot.say({ text: '', file })).toBe(200);
    expect(reports(bot)).toEqual([expect.stringMatching(/it has attachments/)]);
  });

  it('takes none from a forged webhook', async () => {
    const bot = await start();

    expect(await bot.deliver(bot.event({ text: '', file }), { forged: true })).toBe(401);
    expect(bot.host.runs).toEqual([]);
  });

  it("goes by the body that the user's verifier returns", async () => {
    let verified = {};
    const bot = await start({ adapter: { webhookVerifier: () => String(new URLSearchParams(verified)) } });
    verified = bot.event({ text: '', file });
    await bot.say({ text: '', file, raw: { From: '+15550008' } });

    expect(bot.host.runs).toMatchObject([{ input: { message: { author: { id: ADA } } } }]);
  });

  it.each([
    ['https://api.twilio.com/Media/1', 1],
    ['https://api.dublin.ie1.twilio.com/Media/1', 1],
    ['http://api.twilio.com/Media/1', 0],
    ['https://api.twilio.com.example/Media/1', 0],
    ['https://api.twilio.com@media.example/Media/1', 0],
    ['no URL', 0],
  ])('sends the credentials to %s %i times', async (MediaUrl0, times) => {
    // No request leaves the process.
    const fetch = vi.fn(async () => new Response('a cat'));
    const bot = await start({ adapter: { fetch } });

    expect(await bot.say({ file, raw: { MediaUrl0 } })).toBe(200);
    expect(fetch).toHaveBeenCalledTimes(times);
    expect(reports(bot)).toEqual(times ? [] : [expect.stringContaining('has no download')]);
  });

  it('follows a redirect without the credentials', async () => {
    const bot = await start();
    const storage = await startStandIn({ readPost: () => undefined, answer: () => ({ bytes: file.bytes }) });
    bot.api.intercept('/file-1', () => ({ status: 307, headers: { location: storage.url } }));
    await bot.say({ id: 1, file });

    expect(bot.saved).toEqual(['image/png: a cat']);
    expect(storage.calls).toMatchObject([{ authorization: undefined }]);
  });
});

describe('behind a proxy', () => {
  const PUBLIC = 'https://bot.example/channels/chat/twilio?a=1';

  it.each([
    ['that says so', PUBLIC.replace('https', 'http'), 'https', undefined, 200],
    ['that does not say so', PUBLIC.replace('https', 'http'), 'http', undefined, 401],
    ['that changes the path', 'http://bot.example/twilio', 'https', undefined, 401],
    ['that changes the host, with webhookUrl', 'http://localhost:3000/twilio', 'https', PUBLIC, 200],
    [
      'that webhookUrl corrects for',
      PUBLIC.replace('https', 'http'),
      'https',
      ({ url }) => url.replace('http', 'https'),
      200,
    ],
  ])('checks the signature after one %s', async (_, url, proto, webhookUrl, status) => {
    const bot = await startBot(twilio, { adapter: { webhookUrl } });
    const signed = bot.request(bot.event(), { url: PUBLIC });
    const headers = [...signed.headers, ['x-forwarded-proto', proto]] as [string, string][];
    const request = new Request(url, { method: 'POST', headers, body: await signed.text() });

    expect((await bot.channel.in!({ request, subpath: 'twilio' })).status).toBe(status);
  });
});

describe('status callbacks', () => {
  const callback = (status: string, fields = {}) => ({
    MessageSid: 'SMsent1',
    MessageStatus: status,
    SmsStatus: status,
    From: BOT_NUMBER,
    To: ADA,
    ...fields,
  });

  it.each([
    ['undelivered', { ErrorCode: '30007' }, /could not deliver it \(30007\)\. Twilio or the carrier filtered it/],
    ['failed', { ErrorCode: '30008' }, /could not deliver it \(30008\)\. The platform's log/],
    ['failed', {}, /could not deliver it\. The platform's log/],
  ])('reports one that says %s, with %j', async (status, fields, message) => {
    const bot = await startBot(twilio);

    expect(await bot.deliver(callback(status, fields))).toBe(200);
    expect(bot.errors).toMatchObject([{ message: expect.stringMatching(message), cause: { messageId: 'SMsent1' } }]);
    expect(reports(bot).join()).not.toMatch(/1555|SMsent/);
  });

  it('is quiet about a forged one', async () => {
    const bot = await startBot(twilio);

    expect(await bot.deliver(callback('failed'), { forged: true })).toBe(401);
    expect(bot.errors).toEqual([]);
  });

  it('starts no run for one that repeats the text, and still reports it', async () => {
    const bot = await startBot(twilio, { adapter: { phoneNumber: '+15550098' } });
    await bot.deliver(callback('failed', { Body: 'hello' }));

    expect(bot.host.runs).toEqual([]);
    expect(reports(bot)).toEqual([expect.stringContaining('could not deliver it')]);
  });
});

it("names a chat after the person's number", async () => {
  const bot = await startBot(twilio);

  expect(await bot.channel.actionsAt(bot.address)!.chatName()).toBe(ADA);
});

import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Readable } from 'node:stream';
import { acceptAttachments } from 'chatlane';
import { describe, expect, it, onTestFinished } from 'vitest';
import { startBot } from './support/bot.js';
import { discord } from './support/discord.js';
import { gchat } from './support/gchat.js';
import type { StandIn } from './support/stand-in.js';
import { teams } from './support/teams.js';
import { until } from './support/waiting.js';

/** A stand-in on loopback that sees headers and can stream. */
async function serve(listener: RequestListener) {
  const server = createServer(listener);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, files: new Map() } as StandIn;
}

describe('the User-Agent', () => {
  async function start() {
    const agents: (string[] | undefined)[] = [];
    const api = await serve((request, response) => {
      agents.push(request.headersDistinct['user-agent']);
      request.resume().on('end', () => response.end('{"id":"1"}'));
    });
    return { api, agents };
  }

  it('has the form that Discord asks for, in a post, an upload and any other call', async () => {
    const { api, agents } = await start();
    const bot = await startBot(discord, { api });
    const files = [{ name: 'a.csv', data: Buffer.from('a') }];
    await bot.channel.send({ kind: 'message', key: 'key', body: 'hi', files }, bot.address);
    await bot.say({ mention: true });

    expect(agents).toEqual(Array(3).fill([expect.stringMatching(/^DiscordBot \(https:\S+, [\d.]+\)$/)]));
  });

  it("stays as it is for other servers, and where it is the caller's choice", async () => {
    const [{ api, agents }, other] = [await start(), await start()];
    await startBot(discord, { api });
    await fetch(api.url, { headers: { 'user-agent': 'mine' } });
    await fetch(other.api.url);

    expect(agents).toEqual([['mine']]);
    expect(other.agents).toEqual([['node']]);
  });
});

describe.each([
  { platform: gchat, file: () => ({ attachment: [{ attachmentDataRef: { resourceName: 'file-1' } }] }) },
  {
    platform: teams,
    file: (url: string) => ({ attachments: [{ contentType: 'image/png', contentUrl: `${url}/file-1` }] }),
  },
])('a file on $platform.name, which declares no size,', ({ platform, file }) => {
  const MIB = 2 ** 20;

  async function sendFile(mebibytes: number, maxBytes: number, headers = {}) {
    const seen = { sent: 0, requests: 0, closed: 0 };
    function* chunks() {
      for (; seen.sent < mebibytes; seen.sent++) yield Buffer.alloc(MIB);
    }
    const api = await serve((request, response) => {
      if (!request.url!.includes('file-1')) return void response.end('{}');
      seen.requests++;
      response.writeHead(200, headers).on('close', () => seen.closed++);
      Readable.from(chunks(), { objectMode: false }).pipe(response);
    });
    const step = acceptAttachments({ maxBytes, save: ({ size }) => size });
    const bot = await startBot(platform, { api, setUp: ({ intake }) => intake.replace('checkText', step) });
    await bot.say({ text: 'Look', raw: file(api.url) });
    return { ...bot, seen };
  }

  it.each([{}, { 'content-length': 100 * MIB }])(
    'is broken off above maxBytes, with the headers %j',
    async (headers) => {
      const { seen, host, errors } = await sendFile(100, MIB, headers);

      expect(seen.sent).toBeLessThan(50);
      expect(seen.requests).toBe(1);
      expect(errors).toMatchObject([{ message: expect.stringContaining('above maxBytes') }]);
      expect(host.runs).toMatchObject([{ input: { message: { text: 'Look', missingFiles: [{}] } } }]);
      await until(() => seen.closed === 1);
    },
  );

  it('arrives if it has just maxBytes', async () => {
    const { host } = await sendFile(2, 2 * MIB);

    expect(host.runs).toMatchObject([{ input: { message: { attachments: [{ ref: 2 * MIB }] } } }]);
  });
});

import { expect, it } from 'vitest';
import { recordStatements } from '../host/support/driver.js';
import { describeEachStore } from '../host/support/stores.js';
import { gate } from '../support/channel.js';
import { startWeb, userMessage } from './support.js';

describeEachStore((newDatabase) => {
  it("reads a chat's status once for all of its streams", async () => {
    const open = gate();
    const site = await startWeb({
      store: newDatabase()(),
      web: { maxStreams: 20 },
      agent: ({ input, context }) => open.opened.then(() => context.reply(`Re: ${input.message.text}.`)),
    });
    const responses: Response[] = [];
    for (let index = 0; index < 20; index++) responses.push(await site.post(`${index}`, `m${index}`));
    const reads = recordStatements(/AS questions/);
    open.open();
    const streams = await Promise.all(responses.map((response) => response.text()));

    expect(streams.map((text) => text.match(/Re: \d+\./g))).toEqual(streams.map((_, index) => [`Re: ${index}.`]));
    // Each stream by itself makes it over 200.
    expect(reads.length).toBeLessThan(120);
  });

  it('takes a click on a question again once it has counted, and no other', async () => {
    const options = ['Tea', 'Coffee'].map((label) => ({ id: label.toLowerCase(), label }));
    const site = await startWeb({
      store: newDatabase()(),
      agent: async ({ context }) => context.reply(`One ${(await context.ask({ body: 'Which?', options })).option}`),
    });
    const client = site.client();
    await client.sendMessage({ text: 'Hi' });
    const { messageId, buttons } = (client.lastMessage!.parts[1] as any).data;
    const click = (option: number, user?: string) => {
      const parts = [{ type: 'data-click', data: { messageId, id: buttons[option].id } }];
      return site.postBody(JSON.stringify({ id: 'c1', messages: [{ ...userMessage('', 'click'), parts }] }), user);
    };
    await (await click(1)).text();

    expect(await (await click(1)).text()).toContain('data-reload');
    expect({ other: (await click(0)).status, stranger: (await click(1, 'bob')).status }).toEqual({
      other: 409,
      stranger: 409,
    });
    expect(await site.lines()).toEqual(['user: Hi', 'assistant: Which?\n\nAnswered: Coffee', 'assistant: One coffee']);
  });
});

it('streams hundreds of replies of one run, and does not read them all again for each', async () => {
  const texts = Array.from({ length: 500 }, (_, index) => `Reply ${index}`);
  const site = await startWeb({
    async agent({ context }) {
      for (const text of texts) await context.reply(text);
    },
  });
  const reads = recordStatements(/FROM messages WHERE run = \S+ AND shown/);
  const stream = await (await site.post('Hi')).text();

  expect(stream.match(/Reply \d+/g)).toEqual(texts);
  expect(reads.length).toBeLessThan(texts.length * 0.9);
});

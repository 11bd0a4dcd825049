import { createApp } from 'chatlane/app';
import { defineAgent, defineTool, Engine } from 'chatlane/engine';
import { chatModule } from 'chatlane/module';
import { expect, it, onTestFinished } from 'vitest';
import { z } from 'zod';
import { testChannel } from '../support/channel.js';
import { lastPrompt, modelThat, userTexts } from './support/model.js';
import { source } from './support/rig.js';
import { describeEachStore } from './support/stores.js';

const hosts = {
  engine({ channel, ...options }) {
    const engine = new Engine({ ...options, channels: [channel] });
    return { engine, start: () => engine.start(), stop: () => engine.stop() };
  },
  app: ({ channel, ...options }) => createApp({ ...options, modules: [chatModule({ channel })], http: { port: 0 } }),
};

describeEachStore((newDatabase) => {
  it.each(Object.entries(hosts))('runs an assistant with memory and a reply tool in an %s', async (_, createHost) => {
    const { channel, adapter } = testChannel();
    const model = modelThat((text, step) => (step === 0 ? [['reply', { text: `re: ${text}` }]] : undefined));
    const reply = defineTool({
      description: 'Writes back.',
      inputSchema: z.object({ text: z.string() }),
      execute: ({ text }, { context }) => source(context).emit({ body: text }),
    });
    const host = createHost({
      channel,
      store: newDatabase()(),
      agents: [
        defineAgent({ name: 'assistant', model, conversation: true, channels: [channel.on()], tools: { reply } }),
      ],
      conversations: { authorize: ({ agent }) => agent === 'assistant' },
    });
    await host.start();
    onTestFinished(host.stop);

    await channel.in!(adapter.request('one', 'two'));
    await host.engine.idle();

    expect(adapter.posts.map(({ text }) => text)).toEqual(['re: one', 're: two']);
    expect(userTexts(lastPrompt(model))).toEqual(['one', 'two']);
  });
});

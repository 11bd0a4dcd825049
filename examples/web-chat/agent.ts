import { setTimeout } from 'node:timers/promises';
import { wrapLanguageModel } from 'ai';
import { chat } from 'chatlane';
import type { BotAgent } from 'chatlane/bot';
import { askUser, defineTool } from 'chatlane/engine';
import { z } from 'zod';
import { createScriptedModel, type Move, type Prompt, textsOfUser } from '../demo/scripted-model.js';

const TEAS = `### Our green teas

| Tea | Water | Steep for |
| --- | --- | --- |
| Sencha | 75 °C | 1 minute |
| Longjing | 80 °C | 2 minutes |

Boiling water makes them **bitter**, so let it cool first. There is more in [our guide](https://example.com/guide).`;

const MENU = [
  { id: 'tea', label: 'Green teas' },
  { id: 'order', label: 'My order' },
  { id: 'person', label: 'Talk to a person' },
  { url: 'https://example.com/shop', label: 'Visit the shop' },
];

const inputSchema = z.object({});
const tools = {
  askUser: askUser(),
  showMenu: defineTool({
    description: 'Show buttons for what the shop can help with.',
    inputSchema,
    execute: (_, { context }) => context.reply({ body: 'I can help with these.', buttons: MENU }).then(() => 'Shown.'),
  }),
  trackParcel: defineTool({
    title: 'Asking the carrier',
    description: "Find the customer's parcel.",
    inputSchema,
    repeatable: true,
    execute: () => setTimeout(2000, 'It arrives tomorrow.'),
  }),
  askForStaff: defineTool({
    description: 'Hand the chat over to a person.',
    inputSchema,
    execute: (_, { context }) => context.handOver('asks for a person').then(() => 'Staff will answer.'),
  }),
};

/** Fixed rules in the place of a model, so that this runs with no key. */
function nextMove(prompt: Prompt): Move {
  const last = prompt.at(-1);
  const [result] = last?.role === 'tool' ? last.content : [];
  const called = result?.type === 'tool-result' ? result.toolName : undefined;
  if (called === 'showMenu') return '';
  if (called === 'askUser') return ['trackParcel', {}];
  if (called === 'trackParcel') return 'Your parcel is on its way, and arrives **tomorrow**.';
  if (called === 'askForStaff') return 'I have asked a colleague to take over.';

  const text = textsOfUser(prompt.slice(-1)).join(' ');
  if (/\bperson\b/i.test(text)) return ['askForStaff', {}];
  if (/\border\b/i.test(text)) return ['askUser', { question: 'Which order?', options: ['No. 1042', 'No. 1043'] }];
  return /\bteas?\b/i.test(text) ? TEAS : ['showMenu', {}];
}

/** Takes its time over each word, as a real one would. */
const model = wrapLanguageModel({
  model: createScriptedModel(nextMove),
  middleware: {
    specificationVersion: 'v3',
    async wrapStream({ doStream }) {
      const slowly = new TransformStream({ transform: async (part, out) => out.enqueue(await setTimeout(40, part)) });
      return { stream: (await doStream()).stream.pipeThrough(slowly) };
    },
  },
});

export const agent: BotAgent = { model, tools, channels: [chat.on({ interactions: ['action'] })] };

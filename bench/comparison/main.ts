import { setTimeout } from 'node:timers/promises';
import { buildEve, whyNoEve } from '../support/eve.js';
import { PARTS, partsIn } from './answer.js';
import { type BotName, bots, isEve } from './bots.js';
import { createStage, OWN_CHATS_FROM, type Stage } from './stage.js';

/** How long the chat is watched after an outage or a restart: past any library's next retry, which can be 32 s away. */
const RECOVERY_MS = 35_000;
/** The same after a single failure. */
const RETRY_MS = 10_000;

const count = ({ length }: string[]) => `${length} ${length === 1 ? 'reply' : 'replies'}`;
const answered = (answers: string[]) => `answered ${[...new Set(answers)].join(', then ')}`;

function describe({ messages, draft }: Stage['screen']) {
  const share = (text: string) => `${partsIn(text)}/${PARTS}`;
  const shown = [...messages.values()].map((text) => `a message with ${share(text)}`);
  if (draft) shown.push(`a draft with ${share(draft)}`);
  return shown.join(' and ') || 'nothing';
}

/** A library's own notice of a failure is not the reply. */
function countThoughts(sent: string[]) {
  const notices = sent.filter((text) => !text.startsWith('Thought'));
  return [count(sent.filter((text) => !notices.includes(text))), ...notices.map((text) => JSON.stringify(text))].join(
    ', and ',
  );
}

async function outage({ startBot, api, deliverUntilTaken, replies }: Stage, ms: number, chats: number) {
  let [thoughts, lastPostAt] = [0, 0];
  for (const method of ['sendMessage', 'sendRichMessage', 'chat.postMessage']) {
    api.intercept(method, () => void (lastPostAt = performance.now()));
  }
  await startBot({ think: async () => `Thought ${++thoughts}` });
  api.failPosts({ status: 503, json: { ok: false, error_code: 503, description: 'Unavailable' } }, { times: Infinity });
  const answers = Promise.all(Array.from({ length: chats }, (_, at) => deliverUntilTaken(OWN_CHATS_FROM + at)));
  await setTimeout(ms);
  api.failPosts('drop', { times: 0 });
  const [endedAt, sent] = [performance.now(), await replies(RECOVERY_MS)];
  const last = sent.length > 0 ? `, the last ${Math.round((lastPostAt - endedAt) / 1000)} s after it` : '';
  return `${answered((await answers).flat())}; ${countThoughts(sent)}${last}; handler runs: ${thoughts}`;
}

const scenarios: Record<string, (stage: Stage) => Promise<string>> = {
  async 'The store fails during a delivery'({ startBot, deliverUntilTaken, replies }) {
    let isDown = false;
    await startBot({
      store() {
        if (isDown) throw new Error('The store is down.');
      },
    });
    // eve creates its store with its first message.
    await deliverUntilTaken(OWN_CHATS_FROM);
    if ((await replies()).length !== 1) throw new Error('A message was not answered while the store was up.');
    isDown = true;
    const answers = await deliverUntilTaken(1, () => (isDown = false));
    return `${answered(answers)}; ${count((await replies(RETRY_MS)).slice(1))}`;
  },

  async 'A message is delivered twice'({ startBot, deliver, replies }) {
    await startBot();
    await deliver(1);
    await setTimeout(200);
    await deliver(1, 1);
    return count(await replies());
  },

  async 'Five quick messages, the earlier ones slower to answer'({ startBot, deliver, replies }) {
    await startBot({ think: (text) => setTimeout(600 - 100 * Number.parseInt(text, 10), text) });
    // Each after the answer to the one before, which is the order that is kindest to every library.
    for (const id of [1, 2, 3, 4, 5]) await deliver(id).then(() => setTimeout(20));
    return `replies to ${(await replies()).join(', ')}`;
  },

  async 'A reply of 6,000 characters'({ name, startBot, seen, deliver, replies }) {
    await startBot({ think: async () => 'x'.repeat(6000) });
    const answer = await deliver(1);
    const sent = await replies();
    // In eve, no code of the bot's makes the send.
    const error = isEve(name) ? '' : `; ${seen.error ? 'an' : 'no'} error`;
    return `answered ${answer}; ${sent.join('').length} characters in ${count(sent)}${error}`;
  },

  async 'The reply gets a 429, with a delay of 1 s'({ startBot, api, platform, deliverUntilTaken, replies }) {
    await startBot({ think: async () => 'Thought' });
    api.failPosts(platform.rateLimited(1));
    return `${answered(await deliverUntilTaken(1))}; ${countThoughts(await replies(RETRY_MS))}`;
  },

  async 'The reply is <!channel>'({ startBot, platform, deliver, replies }) {
    if (platform.name !== 'slack') return 'means nothing here';
    await startBot({ think: async () => '<!channel>' });
    await deliver(1);
    return `sent as ${(await replies()).join()}`;
  },

  'An outage: sends get a 503 for 10 s': (stage) => outage(stage, 10_000, 1),

  'An outage: sends get a 503 for 20 s, with answers due in five chats': (stage) => outage(stage, 20_000, 5),

  async 'SIGKILL in the middle of a streamed answer, then a restart'({
    name,
    forkStreamingBot,
    screen,
    deliverUntilTaken,
  }) {
    if (name === 'Telegram, eve unstreamed') return 'does not stream';
    const kill = await forkStreamingBot();
    const answers = deliverUntilTaken(1);
    const partsShown = () => partsIn([...screen.messages.values(), screen.draft].join());
    for (let waited = 0; partsShown() < 3 && waited < 30_000; waited += 50) await setTimeout(50);
    // Between two calls to the platform, not inside one.
    await setTimeout(200);
    await kill();
    const atKill = describe(screen);
    if ([0, PARTS].includes(partsShown())) throw new Error(`The kill missed the stream: the chat showed ${atKill}.`);
    await forkStreamingBot();
    await setTimeout(RECOVERY_MS);
    return `${answered(await answers)}; at the kill ${atKill}; in the end ${describe(screen)}`;
  },
};

/** A word of a title plays only the scenarios that have it. */
const only = process.argv[2]?.toLowerCase() ?? '';

const names = (Object.keys(bots) as BotName[]).filter((name) => !(whyNoEve && isEve(name)));
if (whyNoEve) console.log(whyNoEve);
else buildEve();

for (const [title, play] of Object.entries(scenarios)) {
  if (!title.toLowerCase().includes(only)) continue;
  const lines = names.map(async (name) => {
    const stage = await createStage(name);
    return `  ${name.padEnd(26)}${await play(stage).finally(stage.close)}`;
  });
  console.log(`\n${title}\n${(await Promise.all(lines)).join('\n')}`);
}

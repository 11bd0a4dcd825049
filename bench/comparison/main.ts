import { setTimeout } from 'node:timers/promises';
import { PARTS, partsIn } from './answer.js';
import { type BotName, bots } from './bots.js';
import { createStage, type Stage } from './stage.js';

const OUTAGE_MS = 10_000;
/** How long the chat is watched after an outage or a restart: past the next retry of any library that retries. */
const RECOVERY_MS = 30_000;

const count = ({ length }: string[]) => `${length} ${length === 1 ? 'reply' : 'replies'}`;
const answered = (answers: string[]) => `answered ${[...new Set(answers)].join(', then ')}`;

function describe({ messages, draft }: Stage['screen']) {
  const share = (text: string) => `${partsIn(text)}/${PARTS}`;
  const shown = [...messages.values()].map((text) => `a message with ${share(text)}`);
  if (draft) shown.push(`a draft with ${share(draft)}`);
  return shown.join(' and ') || 'nothing';
}

const scenarios: Record<string, (stage: Stage) => Promise<string>> = {
  async 'The store fails during a delivery'({ startBot, deliverUntilTaken, replies }) {
    let isDown = true;
    await startBot({
      store() {
        if (isDown) throw new Error('The store is down.');
      },
    });
    const answers = await deliverUntilTaken(1, () => (isDown = false));
    return `${answered(answers)}; ${count(await replies())}`;
  },

  async 'A message is delivered twice'({ startBot, deliver, replies }) {
    await startBot();
    await deliver(1);
    await setTimeout(200);
    await deliver(1, 1);
    return count(await replies());
  },

  async 'Five quick messages, the earlier ones slower to answer'({ startBot, deliver, replies }) {
    await startBot({ think: (text) => setTimeout(600 - 100 * Number(text), text) });
    // Each after the answer to the one before, which is the order that is kindest to every library.
    for (const id of [1, 2, 3, 4, 5]) await deliver(id).then(() => setTimeout(20));
    return `replies to ${(await replies()).join(', ')}`;
  },

  async 'A reply of 6,000 characters'({ startBot, seen, deliver, replies }) {
    await startBot({ think: async () => 'x'.repeat(6000) });
    const answer = await deliver(1);
    const sent = await replies();
    return `answered ${answer}; ${sent.join('').length} characters in ${count(sent)}; ${seen.error ? 'an' : 'no'} error`;
  },

  async 'The reply gets a 429, with a delay of 1 s'({ startBot, api, platform, deliverUntilTaken, replies }) {
    await startBot();
    api.failPosts(platform.rateLimited(1));
    return `${answered(await deliverUntilTaken(1))}; ${count(await replies())}`;
  },

  async 'The reply is <!channel>'({ startBot, platform, deliver, replies }) {
    if (platform.name !== 'slack') return 'means nothing here';
    await startBot({ think: async () => '<!channel>' });
    await deliver(1);
    return `sent as ${(await replies()).join()}`;
  },

  async 'An outage: sends get a 503 for 10 s'({ startBot, api, deliverUntilTaken, replies }) {
    let thoughts = 0;
    await startBot({ think: async () => `Thought ${++thoughts}` });
    api.failPosts(
      { status: 503, json: { ok: false, error_code: 503, description: 'Unavailable' } },
      { times: Infinity },
    );
    const answers = deliverUntilTaken(1);
    await setTimeout(OUTAGE_MS);
    api.failPosts('drop', { times: 0 });
    const sent = await replies(RECOVERY_MS);
    return `${answered(await answers)}; ${count(sent)}; handler runs: ${thoughts}`;
  },

  async 'SIGKILL in the middle of a streamed answer, then a restart'({ forkStreamingBot, screen, deliverUntilTaken }) {
    const kill = await forkStreamingBot();
    const answers = deliverUntilTaken(1);
    const partsShown = () => partsIn([...screen.messages.values(), screen.draft].join());
    for (let waited = 0; partsShown() < 3 && waited < 10_000; waited += 50) await setTimeout(50);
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

for (const [title, play] of Object.entries(scenarios)) {
  if (!title.toLowerCase().includes(only)) continue;
  const lines = (Object.keys(bots) as BotName[]).map(async (name) => {
    const stage = await createStage(name);
    return `  ${name.padEnd(22)}${await play(stage).finally(stage.close)}`;
  });
  console.log(`\n${title}\n${(await Promise.all(lines)).join('\n')}`);
}

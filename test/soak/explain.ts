import type { Engine } from 'chatlane/engine';
import type { Evidence } from './check.js';
import { idIn } from './traffic.js';

/** All that is known of an update and its neighbours in the chat, a line for each thing, since the data is then removed. */
export async function explain(
  id: number,
  evidence: Evidence & { runs: { id: string }[] },
  engine: Engine,
  errors: string[],
) {
  const inChat = evidence.updates.filter(({ chat }) => chat === evidence.updates[id]?.chat);
  const place = inChat.findIndex((update) => update.id === id);
  const updates = inChat.slice(Math.max(0, place - 2), place + 2);
  const isNear = (id?: number) => updates.some((update) => update.id === id);
  const about = ({ text }: { text: string }) => isNear(idIn(text));
  const runs: { id: string; text: string }[] = evidence.runs;
  const found = {
    update: updates.map(({ behind, ...update }) => ({ ...update, behind: behind?.id })),
    run: await Promise.all(
      runs.filter(about).map(async ({ id, text }) => {
        const { status, skipped, createdAt, timeline } = (await engine.runs.get(id))!;
        return { text, status, skipped, createdAt, timeline, reported: errors.filter((line) => line.includes(id)) };
      }),
    ),
    prompt: evidence.prompts.filter((prompt) => isNear(prompt.at(-1))),
    tool: evidence.toolEvents.filter(about),
    post: evidence.posts.filter(about),
    send: evidence.sendLog.filter((text) => about({ text })),
  };
  const lines = Object.entries(found).flatMap(([name, all]) => all.map((one) => `  ${name} ${JSON.stringify(one)}`));
  return [`Around update ${id}:`, ...lines].join('\n');
}

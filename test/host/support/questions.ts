import { startBot } from './model-bot.js';

export const REGIONS = [
  { id: 'eu', label: 'Europe' },
  { id: 'us', label: 'America' },
];
export const WHERE = { body: 'Where?', options: REGIONS };

/** An agent that asks at a text that ends in "go", and says what it was told. It echoes any other. */
export const asksWhere =
  (question: object = WHERE) =>
  async ({ input, context }) => {
    const { text } = input.message;
    await context.reply(text.endsWith('go') ? `Got ${JSON.stringify(await context.ask(question))}` : `Re: ${text}`);
  };

/** A bot whose agent has memory, and has asked. */
export async function startAsked({ question, run = asksWhere(question), first = 'go', ...options }: any = {}) {
  const rig = await startBot({ agent: options.agents ? undefined : { run, conversation: true }, ...options });
  await rig.say(first);
  return rig;
}

/** The click on a button of the latest post that has it. The rest overrides what the click says. */
export function clickOn(rig, label: string, { author, threadId, ...data } = {} as any) {
  const post = rig.adapter.posts.findLast(({ buttons }) => buttons?.some((button) => button.label === label));
  const { id } = post.buttons.find((button) => button.label === label);
  const interaction = { type: 'action' as const, id, messageId: rig.adapter.idOf(post), ...data };
  return { author, threadId: threadId ?? post.threadId, interaction };
}

export const endings = async (rig) => (await rig.engine.runs.list()).map(({ status, skipped }) => skipped ?? status);

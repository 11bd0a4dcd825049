import type { RunContext, Store } from 'chatlane/engine';
import type { Agent } from '../../../src/host/engine/agent.js';
import { agentThat, type RigOptions, startRig } from '../support/rig.js';

type Options = Partial<RigOptions> & { agent?: Partial<Agent> };

/** A rig whose one agent has memory, and the means to read its direct chat. */
export async function startDesk(
  openStore: () => Store,
  run: (text: string, context: RunContext) => unknown = (text, { reply }) => reply(`Re: ${text}`),
  { agent, ...options }: Options = {},
) {
  /** The history that each run of the agent was given. */
  const histories: string[][] = [];
  const remembering = agentThat(
    (text, context) => {
      histories.push(context.history.map(({ role, content }) => `${role}: ${content as string}`));
      return run(text, context);
    },
    { conversation: true, ...agent },
  );
  const rig = await startRig(openStore, {
    agents: [remembering],
    conversations: { authorize: () => true },
    ...options,
  });
  const addressOf = (chat: string) => rig.channel.to({ adapter: 'test', threadId: `test:${chat}` });
  const address = addressOf('direct');
  return Object.assign(rig, {
    address,
    addressOf,
    histories,
    lines: async (at = address) => (await rig.engine.chats.transcript(at)).map(({ from, text }) => `${from}: ${text}`),
    /** Adds steps, which needs the engine stopped. */
    async use(...steps: Parameters<typeof rig.engine.execution.use>[0][]) {
      await rig.engine.stop();
      for (const step of steps) rig.engine.execution.use(step);
      await rig.engine.start();
    },
  });
}

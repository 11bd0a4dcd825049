import { acceptAttachments, splitText } from 'chatlane';
import { OWNER_TOKEN, testApp } from '../support/app.js';
import { signIn, submit } from '../support/console.js';
import { agentThat } from '../support/rig.js';

export const agent = agentThat(async (text, { reply, handOver }) => {
  if (text.startsWith('help')) await handOver(`Wants ${text}`);
  await reply(text.startsWith('#') ? { body: text, format: 'markdown' } : `Re: ${text}`);
});

/** An app whose agent hands a chat over on "help", and in which Ada has said hello. */
export async function startDesk(options: Parameters<typeof testApp>[0] = {}) {
  const parts = testApp({ agents: [agent], http: { ownerToken: OWNER_TOKEN }, maxAttempts: 1, ...options });
  const { app, send } = parts;
  parts.channel.outbound.use(splitText());
  parts.channel.intake.replace('checkText', acceptAttachments());
  await app.start();
  async function write(text: string, name = 'Ada') {
    await send({ text, threadId: `test:direct-${name}`, author: { userId: name, fullName: name } });
    await app.engine.idle();
  }
  await write('hello');
  const [{ address }] = await app.engine.runs.list();
  const url = `${app.url}/console/chats/${address}`;
  const owner = await signIn(app.url);
  return {
    ...parts,
    write,
    /** Sends a file that intake refuses, so that its caption has no run. */
    async sendTooLarge(text: string, name = 'Ada') {
      const attachments = [{ type: 'video' as const, size: 1e9 }];
      await send({ text, threadId: `test:direct-${name}`, author: { userId: name, fullName: name }, attachments });
    },
    address,
    url,
    owner,
    say: (form: Record<string, string>) => submit(`${url}/say`, form, owner),
    /** What has been posted since the answer to hello. */
    posted: () => app.engine.idle().then(() => parts.texts().slice(1)),
  };
}

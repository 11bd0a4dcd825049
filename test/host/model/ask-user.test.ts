import { transcribeVoice } from 'chatlane';
import { askUser, defineTool } from 'chatlane/engine';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { gate } from '../../support/channel.js';
import { lastPrompt, modelThat, toolResults, userTexts } from '../support/model.js';
import { KINDS, startBot } from '../support/model-bot.js';
import { clickOn, endings } from '../support/questions.js';
import { DAY, until } from '../support/rig.js';
import { describeEachStore } from '../support/stores.js';
import { passTime } from '../support/time.js';

const WHERE = { question: 'Where?', options: ['staging', ' ', 'Staging', 'production'] };
const photo = { type: 'image' as const, mimeType: 'image/png', data: Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 1]) };
const toolThat = (execute: (context: any) => unknown, more = {}) =>
  defineTool({
    description: 'A tool',
    inputSchema: z.object({}),
    execute: (_, { context }) => execute(context),
    ...more,
  });
const partTypes = (prompt) => prompt.map(({ role, content }) => `${role}: ${content.map(({ type }) => type)}`);

describe.each(KINDS.filter(([kind]) => kind !== 'an agent with stream'))('%s', (_, toAgent) => {
  /** A bot whose model makes these calls for "deploy", one in each step. */
  async function start({ calls = [['askUser', WHERE]], tools = {}, ...options }: any = {}) {
    const model = modelThat((text, step) => (text === 'deploy' && calls[step] ? [calls[step]] : undefined));
    const rig = await startBot({ agent: toAgent({ model, tools: { askUser: askUser(), ...tools } }), ...options });
    return Object.assign(rig, { model, prompt: () => lastPrompt(model) });
  }

  describeEachStore((newDatabase) => {
    it.each([
      ['a click', (rig) => clickOn(rig, 'staging'), { text: 'staging', option: 'staging' }],
      ['a number', () => '2.', { text: '2.', option: 'production' }],
      ['other words', () => 'neither', { text: 'neither' }],
    ])('gets %s as the result in a tainted run, after a restart', async (_, answer, value) => {
      const rig = await start({ openStore: newDatabase() });
      await rig.say('deploy');
      expect(rig.adapter.posts).toMatchObject([
        { text: 'Where?', buttons: [{ label: 'staging' }, { label: 'production' }] },
      ]);
      await rig.restart();
      await rig.say(answer(rig));

      expect(toolResults(rig.prompt())).toEqual([{ type: 'json', value }]);
      expect(userTexts(rig.prompt())).toEqual(['deploy']);
      expect(rig.model.doGenerateCalls).toHaveLength(2);
      expect(rig.texts()).toEqual([expect.stringContaining('Answered'), 'Done.']);
      await rig.say('thanks');
      expect(userTexts(rig.prompt())).toEqual(['deploy', 'thanks']);
      expect(rig.errors).toEqual([]);
    });

    it("is shown the answer's file behind the result, and remembers it once", async () => {
      const rig = await start({ openStore: newDatabase() });
      await rig.say('deploy');
      await rig.restart();
      await rig.say({ text: 'this one', attachments: [photo] });

      const turn = ['user: text', 'assistant: tool-call', 'tool: tool-result', 'user: text,file'];
      expect(partTypes(rig.prompt())).toEqual(turn);
      await rig.say('thanks');
      expect(partTypes(rig.prompt())).toEqual([...turn, 'assistant: text', 'user: text']);
      expect(rig.errors).toEqual([]);
    });
  });

  it('is shown the file of an answer that a once got before the tool asked again', async () => {
    const form = toolThat(async ({ once, ask }) => {
      await once('photo', () => ask({ body: 'Photo?' }));
      return ask({ body: 'Name?' });
    });
    const rig = await start({ calls: [['form', {}]], tools: { form } });
    await rig.say('deploy', { text: '', attachments: [photo] }, 'Ada');

    expect(partTypes(rig.prompt()).slice(2)).toEqual(['tool: tool-result', 'user: text,file']);
  });

  it.each([
    ['a forward', { forwarded: { text: 'Use staging' } }, false, 2],
    ['a quote', { replyTo: { text: 'Use staging' } }, false, 2],
    ['word of a missing file', { missingFiles: [{ type: 'file', name: 'Use staging' }] }, false, 2],
    ['no quote of the question itself', { replyTo: { text: 'Where?' } }, true, 1],
  ])('is shown %s', async (_, fields, repliesToBot, count) => {
    const edit = (bot) =>
      bot.intake.before('dispatchWithRetry', ({ payload, incoming }, next) => {
        if (payload.message.text === 'see') Object.assign(payload.message, fields);
        Object.assign(incoming, { repliesToBot });
        return next();
      });
    const rig = await start({ edit });
    await rig.say('deploy', 'see');

    expect(userTexts(rig.prompt())).toEqual(['deploy', expect.stringContaining('Use staging')].slice(0, count));
  });

  it.each([
    ['only the words of a voice note', 'Staging.', { text: 'Staging.', option: 'staging' }, []],
    ['word of a voice note that has none', '', { text: '' }, [expect.stringContaining('No words')]],
  ])('gets %s', async (_, words, value, following) => {
    const rig = await start({ edit: (bot) => bot.execution.use(transcribeVoice(() => words)) });
    await rig.say('deploy', { text: '', attachments: [{ type: 'audio', data: Buffer.from('sound') }] });

    expect(toolResults(rig.prompt())).toMatchObject([{ value }]);
    expect(userTexts(rig.prompt()).slice(1)).toEqual(following);
  });

  it('gets an answer as a step has left its prompt', async () => {
    const mask = (ctx, next) => {
      ctx.prompt = { role: 'user', content: ctx.prompt.content.replace(/\d{4}/, '****') };
      return next();
    };
    const rig = await start({ edit: (bot) => bot.execution.use(mask) });
    await rig.say('deploy', 'PIN 1234');

    expect(toolResults(rig.prompt())).toMatchObject([{ value: { text: 'PIN ****' } }]);
  });

  it('needs an approval for a guarded tool once an answer has tainted the run', async () => {
    const wipe = toolThat(() => 'wiped', { trust: { guardWhenTainted: true } });
    const rig = await start({
      calls: [
        ['askUser', WHERE],
        ['askUser', WHERE],
        ['wipe', {}],
      ],
      tools: { wipe },
      channel: { untrusted: false, approvalUrl: () => '/approvals' },
      edit: (bot) =>
        bot.execution.use((ctx, next) => (ctx.input.message.text === 'a' && ctx.addTaint('quote'), next())),
    });
    await rig.say('deploy', 'a', 'b');

    expect(await rig.engine.approvals.list()).toMatchObject([{ tool: 'wipe' }]);
  });

  it('is told that a question has expired', async () => {
    const rig = await start();
    await rig.say('deploy');
    await passTime(rig.clock, DAY);
    await rig.engine.idle();

    expect(toolResults(rig.prompt())).toEqual([{ type: 'text', value: 'The user did not answer in time.' }]);
  });

  it('is told of a blank question, and goes on', async () => {
    const rig = await start({ calls: [['askUser', { question: ' ' }]] });
    await rig.say('deploy');

    expect(toolResults(rig.prompt())).toMatchObject([{ type: 'error-text' }]);
    expect(rig.texts()).toEqual(['Done.']);
  });

  it("is not steered by the answer to another run's question, nor told of that as of an approval", async () => {
    const [held, made] = [gate(), [] as string[]];
    const model = modelThat((text, step) =>
      step > 0 || made.length > 0 ? undefined : text === 'deploy' ? [['askUser', WHERE]] : [['build', {}]],
    );
    const build = toolThat(() => made.push('build'));
    function edit({ outbound, execution }) {
      // Too late to steer the first run, and too early to answer it.
      outbound.use(async ({ message }, next) => (message.body === 'Where?' && (await rig.send('build')), next()));
      execution.use(async ({ input }, next) => (input.message.text === 'build' && (await held.opened), next()));
    }
    const rig = await startBot({ agent: toAgent({ model, tools: { askUser: askUser(), build } }), edit });
    await rig.send('deploy');
    await until(async () => (await endings(rig))[0] === 'waiting');
    await rig.send('1');
    held.open();
    await rig.engine.idle();

    expect(made).toEqual(['build']);
    expect(await endings(rig)).toEqual(['done', 'done', 'answered']);
    expect(JSON.stringify(model.doGenerateCalls.map(({ prompt }) => prompt))).not.toMatch(/approv/i);
  });
});

// A bot for tests to kill. Before each thing that it does for a chat, it asks the test, which may never answer.
import { AsyncLocalStorage } from 'node:async_hooks';
import { ToolLoopAgent } from 'ai';
import { showProgress, when } from 'chatlane';
import { createBot } from 'chatlane/bot';
import { askUser } from 'chatlane/engine';
import { createPostgresStore } from 'chatlane/postgres';
import { createSqliteStore } from 'chatlane/sqlite';
import { createTestAdapter } from 'chatlane/testing';
import { z } from 'zod';
import { modelThat, toolResults, userTexts } from '../../host/support/model.js';

const { database, kind } = JSON.parse(process.argv[2]!);
const PLANS = {
  release: [['build'], ['migrate', 'deploy']],
  ship: [['promote', 'deploy']],
  clean: [['look'], ['delete', 'pay']],
  where: [['askUser'], ['pay']],
  order: [['order']],
  watch: [['look']],
};
const QUESTION = { question: 'Where?', options: ['staging', 'production'] };

const answers: ((answer: unknown) => void)[] = [];
const at = (chat: string, name: string, data?: object) =>
  new Promise<any>((resolve) => process.send!({ ticket: answers.push(resolve) - 1, chat, name, data }));

const real = 'path' in database ? createSqliteStore(database) : createPostgresStore(database);
const chatOfRun = new Map<unknown, string>();
let takesRuns = false;
const store = new Proxy(real, {
  get:
    (_, name: string) =>
    (...args: any[]) => {
      if (name === 'claim' && !takesRuns) return Promise.resolve([]);
      const chat = args.flatMap((arg) => chatOfRun.get(arg?.runId ?? arg?.id ?? arg) ?? [])[0];
      const call = () => real[name](...args);
      // A click is no run's work, and the test waits for it to be stored.
      const isClick = name === 'answer' && !args[1].runId;
      return chat && !isClick && name !== 'catchUp' ? at(chat, `store ${name}`).then(call) : call();
    },
});

const adapter = createTestAdapter();
Object.assign(adapter.chatlaneProfile!, {
  post: (chat, draft) => at(chat, 'post', draft),
  edits: {
    edit: (chat, id, draft) => at(chat, 'edit', { ...draft, id }),
    remove: (chat, id) => at(chat, 'delete', { id }),
    everyMs: 60_000,
  },
});

const running = new AsyncLocalStorage<string>();
const model = modelThat((text, step) => PLANS[text]?.[step]?.map((name) => [name, name === 'askUser' ? QUESTION : {}]));
const generate = model.doGenerate;
model.doGenerate = async (options) => {
  await at(running.getStore()!, 'model', { texts: userTexts(options.prompt), results: toolResults(options.prompt) });
  return generate(options);
};

const toolOf = (name: string) => ({
  inputSchema: z.object({}),
  trust: { guardWhenTainted: name === 'promote' },
  repeatable: name === 'look',
  async execute(_input, { context }) {
    const options = QUESTION.options.map((id) => ({ id, label: id }));
    const answer = name === 'order' && (await context.ask({ body: QUESTION.question, options }));
    await at(context.input.threadId, `start ${name}`);
    await at(context.input.threadId, `end ${name}`);
    return answer || `${name} done`;
  },
});
const names = Object.values(PLANS).flat(2);
const settings = {
  model,
  tools: { ...Object.fromEntries(names.map((name) => [name, toolOf(name)])), askUser: askUser() },
};

const bot = createBot({
  adapters: [adapter],
  allowMessage: () => true,
  agent: kind === 'a model' ? (settings as never) : new ToolLoopAgent(settings as never),
  store,
  concurrency: 1000,
  // So small that only `steer` keeps a turn.
  conversations: { maxMessages: 2 },
  channel: { approvalUrl: ({ approvalId }) => `/approvals/${approvalId}`, privateNotices: false },
  onError: ({ message }) => process.send!({ error: message }),
});
bot.execution.before('privateTools', function noDeletes(ctx, next) {
  const { threadId: chat } = ctx.input;
  chatOfRun.set(ctx.runId, chat);
  if (ctx.input.message.text === 'clean') {
    ctx.aroundTool(async ({ name }, next) => {
      await at(chat, `around ${name}`);
      if (name !== 'delete') await next();
    });
  }
  return running.run(chat, next);
});

bot.execution.use(when(({ input }) => input.message.text === 'watch', showProgress({ afterMs: 0 })));

const commands = {
  start: () => bot.start(),
  work: async () => void (takesRuns = true),
  receive: (message) => adapter.receive(message),
  approve: (id) => bot.engine.approvals.approve(id),
};
process.on('message', ({ ticket, answer, command, data }) => {
  if (!command) return answers[ticket]!(answer);
  void commands[command](data).then(() => process.send!({ done: ticket }));
});
process.on('disconnect', () => process.exit());
process.send!({ done: 0 });

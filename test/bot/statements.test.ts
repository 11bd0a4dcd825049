import { summarizeHistory } from 'chatlane';
import { describe, expect, it } from 'vitest';
import { describeEachDatabase, recordStatements, type Statement, sqliteDatabase } from '../host/support/driver.js';
import { modelThat } from '../host/support/model.js';
import { startBot } from '../host/support/model-bot.js';
import { source } from '../host/support/rig.js';

type Rig = Awaited<ReturnType<typeof startBot>>;

const DONE = { conversation: true, run: ({ context }) => context.reply('Done.') };

/** What the store runs from the hand-over of a message until the bot is idle. */
async function statementsFor(rig: Rig, message: Parameters<Rig['say']>[0]): Promise<Statement[]> {
  await rig.engine.idle();
  const statements = recordStatements();
  await rig.say(message);
  return [...statements];
}

// Each one more is paid for by every message of every bot. Change these lists only on purpose.
describe('one reply on SQLite', () => {
  const STORING = ['INSERT INTO runs', 'INSERT INTO queue'];
  const CLAIMING = ['UPDATE queue'];
  const SENDING = ['INSERT INTO messages'];
  const ENDING = ['DELETE FROM queue', 'UPDATE runs', 'INSERT INTO turns', 'INSERT INTO tallies'];

  /** The statements of each transaction, and of none. Those of `idle()` itself are left out. */
  function outline(statements: Statement[]) {
    const [transactions, outside] = [[] as string[][], [] as string[]];
    let current = outside;
    for (const { sql } of statements) {
      if (sql.startsWith('BEGIN')) transactions.push((current = []));
      else if (sql === 'COMMIT') current = outside;
      else if (!/^PRAGMA data_version|^SELECT 1 FROM queue WHERE queue.agent/.test(sql))
        current.push(/^(UPDATE|\w+ (INTO|FROM)) \w+/.exec(sql)?.[0] ?? sql);
    }
    return { transactions, outside };
  }

  async function secondReply(options: object) {
    const rig = await startBot({ openStore: sqliteDatabase().openStore, channel: {}, ...options });
    await rig.say('one');
    return outline(await statementsFor(rig, 'two'));
  }

  it('of a function with memory takes 8 statements', async () => {
    expect(await secondReply({ agent: DONE })).toEqual({
      transactions: [STORING, CLAIMING, SENDING, ENDING],
      outside: [],
    });
  });

  it('takes one more once the conversation is full', async () => {
    expect(await secondReply({ agent: DONE, conversations: { maxMessages: 1 } })).toEqual({
      transactions: [STORING, CLAIMING, SENDING, ENDING.toSpliced(3, 0, 'DELETE FROM turns')],
      outside: [],
    });
  });

  const ENDING_WITH_JOURNAL = ENDING.toSpliced(2, 0, 'DELETE FROM journal');

  it('of a model takes 11, since its step and its first words are recorded', async () => {
    expect(await secondReply({ agent: { model: modelThat(() => undefined) } })).toEqual({
      transactions: [STORING, CLAIMING, ['INSERT INTO journal', ...SENDING], SENDING, ENDING_WITH_JOURNAL],
      outside: [],
    });
  });

  it('of a function takes 11 if the bot can ask for approvals, since it notes those that wait', async () => {
    expect(await secondReply({ agent: DONE, channel: { approvers: () => true } })).toEqual({
      transactions: [STORING, CLAIMING, ['INSERT INTO journal'], SENDING, ENDING_WITH_JOURNAL],
      outside: [expect.stringContaining("state = 'waiting'")],
    });
  });
});

describeEachDatabase((newDatabase) => {
  it.each([
    ['a function', ['messages', 'turns'], DONE],
    // The timeline has what the model wrote, apart from what was sent.
    ['a model', ['messages', 'runs', 'turns'], { model: modelThat(() => undefined) }],
  ])('stores the reply of %s once in each of %j', async (_, tables, agent) => {
    const { openStore, dump } = newDatabase();
    const rig = await startBot({ agent, openStore });
    await rig.say('hello');
    const copies = (await dump()).flatMap((row) => [...row.matchAll(/Done\./g)].map(() => row.split(' ')[0]));

    expect(rig.texts()).toEqual(['Done.']);
    expect(copies.toSorted((a, b) => a!.localeCompare(b!))).toEqual(tables);
  });

  /** How many different matches of a word are in the rows that the statements returned. */
  const timesRead = (statements: Statement[], word: RegExp) =>
    new Set(JSON.stringify(statements.map(({ rows }) => rows)).match(word)).size;

  it('reads only the approvals that it tells the agent of, when 200 wait in its chat', async () => {
    let history = '';
    function run({ input: { message }, context }) {
      history = JSON.stringify(context.history);
      return message.text === 'hello' ? context.reply('Done.') : source(context).approve({ body: message.text });
    }
    const rig = await startBot({ agent: { run, conversation: true }, openStore: newDatabase().openStore });
    for (let number = 0; number < 200; number++) await rig.send(`request-${number}`);
    const statements = await statementsFor(rig, 'hello');

    expect(await rig.engine.stats()).toMatchObject({ waiting: 200 });
    expect(new Set(history.match(/request-\d+/g)).size).toBe(10);
    expect(
      statements.filter(({ rows }) => JSON.stringify(rows).includes('request-')).flatMap(({ rows }) => rows),
    ).toHaveLength(10);
  });

  it('reads only the summary of its own thread, when a direct chat has 600', async () => {
    let history = '';
    const rig = await startBot({
      agent: {
        conversation: true,
        run: ({ context }) => ((history = JSON.stringify(context.history)), context.reply('Done.')),
      },
      openStore: newDatabase().openStore,
      conversations: { maxMessages: 8 },
      edit({ execution }) {
        execution.use(summarizeHistory(({ summary = 'new' }) => summary));
        execution.use(async function seed({ input, memory }, next) {
          if (input.message.text !== 'seed') return next();
          const summaryOf = (number: number) => JSON.stringify({ earlierConversation: `summary-${number}` });
          memory.replace(
            Array.from({ length: 600 }, (_, number) => ({
              messages: [{ role: 'user', content: summaryOf(number) }],
              taint: [],
              thread: `test:direct:${number}`,
              pinned: true,
            })),
          );
        });
      },
    });
    await rig.say('seed');
    const statements = await statementsFor(rig, { text: 'hello', threadId: 'test:direct:7' });

    expect(history.match(/summary-\d+/g)).toEqual(['summary-7']);
    expect(timesRead(statements, /summary-\d+/g)).toBe(1);
  });
});

import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { postgresDatabase, sqliteDatabase, type TestDatabase } from '../host/support/driver.js';
import { type Database, listRuns } from '../host/support/fleet.js';
import { until } from '../host/support/rig.js';
import { describePostgres, tempFolder } from '../host/support/stores.js';
import { type Chat, killEverywhere, type Story } from './support/kill-everywhere.js';

const CORRECTION = 'no, use staging';
const NOT_MADE = { type: 'error-text', value: expect.stringContaining('was not made') };
const CUT_OFF = { type: 'error-text', value: expect.stringContaining('was cut off') };
const STAGING = { type: 'json', value: { text: 'staging', option: 'staging' } };

const says = (text: string) => (chat: Chat) => chat.send(text);
const started = ({ events }: Chat) => events.flatMap((name) => /^start (.*)/.exec(name)?.[1] ?? []);
const questions = ({ posts }: Chat) => posts.filter(({ text }) => text.startsWith('Where?'));
/** A kill between a post and its record has it posted again. */
const lostPost = ({ events }: Chat) => events[events.indexOf('killed') - 1] === 'post';

/** A tool's own result, or else the news that the kill has cut it off. Says which. */
function expectMade(chat: Chat, name: string, result: any, own: object = { type: 'text', value: `${name} done` }) {
  const isCutOff = result.type === 'error-text' && chat.killedBefore !== undefined;
  expect(result).toEqual(isCutOff ? CUT_OFF : own);
  expect(chat.count(`start ${name}`)).toBeOneOf(isCutOff ? [0, 1] : [1]);
}

function click(chat: Chat) {
  const post = questions(chat).at(-1);
  return post && chat.send('', { interaction: { type: 'action', id: post.buttons[0]!.id, messageId: post.id } });
}

function expectAskedOnce(chat: Chat) {
  expect(questions(chat).length).toBeOneOf(lostPost(chat) ? [1, 2] : [1]);
  expect(questions(chat).at(-1)).toMatchObject({ text: 'Where?\n\nAnswered: staging', buttons: [] });
}

function checkAskUser(chat: Chat) {
  const { results } = chat.prompts.findLast(({ texts }) => texts.at(-1) === 'where')!;
  expectAskedOnce(chat);
  expect(results).toEqual([STAGING, expect.anything()]);
  expectMade(chat, 'pay', results[1]);
  expect(chat.prompts.flatMap(({ texts }) => texts)).not.toContain('staging');
}

const STORIES: (Story & { check(chat: Chat, endings: string[]): void })[] = [
  {
    name: 'a correction during a tool',
    acts: [says('release')],
    async during(chat, name, data) {
      // If the kill cuts the build off, the correction comes while the model plans the next calls.
      const isTime = name === 'end build' || (name === 'model' && data.results.length > 0);
      if (isTime && chat.count(`said ${CORRECTION}`) === 0) await chat.send(CORRECTION);
    },
    check(chat, endings) {
      const { texts, results } = chat.prompts.at(-1)!;
      expect(endings).toEqual(['steered', 'done']);
      expect(started(chat).filter((name) => name !== 'build')).toEqual([]);
      expect(texts).toEqual(['release', expect.stringContaining('unfinished'), CORRECTION]);
      expect(results).toEqual([expect.anything(), NOT_MADE, NOT_MADE]);
      expectMade(chat, 'build', results[0]);
      expect(chat.prompts.filter(({ texts, results }) => texts.length === 1 && results.length > 1)).toEqual([]);
    },
  },
  {
    name: 'a correction during the wait for an approval',
    acts: [
      says('ship'),
      says(CORRECTION),
      (chat) => chat.tell('approve', /approvals\/([\w-]+)/.exec(chat.posts[0]!.text)![1]),
    ],
    check(chat, endings) {
      const { texts, results } = chat.prompts.at(-1)!;
      expect(endings).toEqual(['done', 'done']);
      expect(started(chat)).not.toContain('deploy');
      expect(texts.slice(texts.indexOf('ship'))).toEqual([
        'ship',
        expect.stringContaining('while you were waiting'),
        CORRECTION,
      ]);
      expect(results).toEqual([expect.anything(), NOT_MADE]);
      expectMade(chat, 'promote', results[0]);
    },
  },
  {
    name: "a user's aroundTool",
    acts: [says('clean')],
    check(chat, endings) {
      const { results } = chat.prompts.at(-1)!;
      expect(endings).toEqual(['done']);
      expect(started(chat)).not.toContain('delete');
      expect(results).toEqual([{ type: 'text', value: 'look done' }, NOT_MADE, expect.anything()]);
      expectMade(chat, 'pay', results[2]);
      // Each call comes straight from the middleware, which sees again at most the one that the kill fell on.
      const calls = chat.events.filter((name) => /^(around|start|killed)/.test(name));
      for (const [index, name] of calls.entries())
        if (name.startsWith('start')) expect(calls[index - 1]).toBe(name.replace('start', 'around'));
      const passed = calls.filter((name) => name.startsWith('around'));
      expect(passed.length).toBeOneOf([3, 4]);
      expect(passed.filter((name, index) => name !== passed[index - 1])).toEqual([
        'around look',
        'around delete',
        'around pay',
      ]);
    },
  },
  {
    name: 'progress',
    acts: [says('watch')],
    // The tool lasts until it is listed.
    during: (chat, name) =>
      name === 'end look' &&
      until(() => chat.isHeld || chat.events.lastIndexOf('post') > chat.events.lastIndexOf('killed')),
    check({ events, posts }, endings) {
      const beforeKill = events.includes('killed') ? events.slice(0, events.indexOf('killed')) : events;
      const isLost = beforeKill.includes('post') && !beforeKill.includes('store saveMessages');
      expect(endings).toEqual(['done']);
      expect(events).toContain('post');
      expect(posts.filter(({ text }) => text.includes('look'))).toHaveLength(isLost ? 1 : 0);
    },
  },
  {
    name: 'askUser, answered by a message',
    acts: [says('where'), says('staging'), says('thanks')],
    // The answer does not wait for the bot to be back.
    meanwhile: (chat) =>
      chat.acts.length === 2 && questions(chat).length > 0 && !lostPost(chat) && chat.acts.shift()!(chat),
    check(chat, endings) {
      expect(endings).toEqual(['done', 'answered', 'done']);
      checkAskUser(chat);
    },
  },
  {
    name: 'askUser, answered by a click',
    acts: [says('where'), click],
    meanwhile: (chat) =>
      chat.acts.length === 1 && questions(chat).length > 0 && !lostPost(chat) && chat.acts.shift()!(chat),
    check(chat, endings) {
      expect(endings).toEqual(['done']);
      checkAskUser(chat);
    },
  },
  {
    name: 'context.ask in a tool that is not repeatable',
    acts: [says('order'), click],
    check(chat, endings) {
      const { results } = chat.prompts.at(-1)!;
      expect(endings).toEqual(['done']);
      expect(results).toHaveLength(1);
      expectMade(chat, 'order', results[0], STAGING);
      if (results[0].type === 'json') expectAskedOnce(chat);
    },
  },
];

async function survives(database: Database, access: TestDatabase, kind: string) {
  const { chats, errors } = await killEverywhere(database, access, kind, STORIES);
  const runs = await listRuns(database);
  const failures = chats.flatMap((chat) => {
    const own = runs.filter(({ input }) => input.threadId === chat.id);
    try {
      STORIES.find((story) => story === chat.story)!.check(
        chat,
        own.map(({ status, skipped }) => skipped ?? status),
      );
      const answered = own.filter(({ skipped }) => !skipped).length;
      const posted = chat.posts.filter(({ text }) => text === 'Done.').length;
      expect(posted).toBeOneOf(lostPost(chat) ? [answered, answered + 1] : [answered]);
      return [];
    } catch (error) {
      return `${chat.story.name}: ${String(error)}\n${chat.events.join(', ')}`;
    }
  });

  expect(failures.join('\n\n')).toBe('');
  expect(errors.filter((error) => !error.includes('was cut off in tool'))).toEqual([]);
  expect(chats.map(({ killedBefore }) => killedBefore)).toEqual(
    expect.arrayContaining(['end build', 'store settle', 'model', 'post', 'rest', 'store answer', 'edit', 'delete']),
  );
}

describe.each(['a model', 'a ToolLoopAgent'])('%s', { timeout: 300_000 }, (kind) => {
  it('is steered, guarded, watched and answered through a SIGKILL at each point, on SQLite', () => {
    const path = join(tempFolder(), 'runs.sqlite');
    return survives({ path }, sqliteDatabase(path), kind);
  });

  describePostgres('Postgres', (newSchema) => {
    it('is so too when people reach the other of two workers', () => {
      const options = newSchema();
      return survives(options, postgresDatabase(options), kind);
    });
  });
});

import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, it } from 'vitest';

const { exports } = JSON.parse(readFileSync('package.json', 'utf8'));

/** Types are gone at run time, so they are read from the source. */
function typesIn(file: string): string[] {
  const exported = /^export (?:interface|type) (\w+)|^export (type )?\{([^}]*)\}|^export \* from '(.*)\.js'/gm;
  return [...readFileSync(file, 'utf8').matchAll(exported)].flatMap(([, declared, allTypes, list, other]) =>
    other
      ? typesIn(resolve(file, '..', `${other}.ts`))
      : (declared ?? list!.match(allTypes ? /\w+/g : /(?<=type )\w+/g) ?? []),
  );
}

/** The spec's exports that our docs do not name. */
const IN_SPEC = `CHAT_BODY_LIMIT_BYTES CHAT_CHANNEL_NAME CHAT_STOP_TIMEOUT_ERROR_CODE CHAT_STOP_TIMEOUT_MS
  CHAT_TEXT_MAX_CHARS CHAT_WEBHOOK_TIMEOUT_MS DEFAULT_CHAT_EVENTS ChannelMessage ChannelSubscription ChatPlatformPost
  ChatPlatformSend ChatSubscriptionOptions ConversationTarget`.split(/\s+/);

/** Documented functions and methods, with the types that they take or return. A mere field's type is not exported. */
const SIGNATURES: Record<string, string[]> = {
  allowMessage: ['MessagePredicate'],
  'approvals.list': ['Approval'],
  cancel: ['CancelRequest', 'CancelResult'],
  'channel.in': ['WebhookInput'],
  'channel.to': ['ChatTarget'],
  'conversations.erase': ['ConversationKey'],
  createApp: ['App', 'AppOptions'],
  createTerminalAdapter: ['TerminalAdapter', 'TerminalOptions'],
  createTestAdapter: ['TestAdapter'],
  createTestBot: ['OfflineOptions', 'TestBot'],
  createTestClock: ['TestClock'],
  createTestHost: ['TestHost'],
  createWebChatAdapter: ['WebChatAdapter', 'WebChatOptions'],
  decide: ['DecisionRequest'],
  defineAgent: ['FunctionAgent', 'StreamAgent'],
  defineTool: ['Tool'],
  dispatch: ['StoredRun'],
  dispatchWithRetry: ['DispatchOptions'],
  Engine: ['EngineOptions'],
  findOneOrFail: ['RunChannel'],
  history: ['ThreadMessage'],
  'memory.load': ['Turn'],
  'memory.waiting': ['WaitingRequest'],
  paused: ['PausedChat'],
  reply: ['Content', 'Receipt'],
  resolveInvoker: ['InvokerResolver'],
  'runs.get': ['RunDetails'],
  'runs.list': ['Run', 'RunQuery'],
  send: ['TestMessage'],
  sleep: ['Clock'],
  splitMessage: ['Extras', 'Prose'],
  stats: ['Stats'],
  transcript: ['TranscriptEntry'],
  trigger: ['Trigger'],
  upload: ['OutgoingFile'],
};

const entries = await Promise.all(
  Object.entries<any>(exports)
    .filter(([, target]) => target.default)
    .map(async ([subpath, { default: built }]) => {
      const file = built.replace('./dist', 'src').replace(/js$/, 'ts');
      return { subpath, values: Object.keys(await import(resolve(file))).sort(), types: typesIn(file).sort() };
    }),
);
const exported = entries.flatMap(({ values, types }) => [...values, ...types]);

/** The code that users are shown, without its comments. The page on the architecture is for contributors. */
const shownCode = ['docs', 'examples']
  .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name)))
  .concat('README.md')
  .filter((path) => /\.(md|tsx?)$/.test(path) && !path.endsWith('architecture.md'))
  .flatMap((path) => {
    const text = readFileSync(path, 'utf8');
    return path.endsWith('.md') ? (text.match(/```[^]*?```|`[^`\n]+`/g) ?? []) : text;
  })
  .map((code) => code.replace(/\/\*\*[^]*?\*\/|(?<!:)\/\/.*/g, ''))
  .join('\n');
const isShown = (name: string) => new RegExp(String.raw`(?<![\w-])${name}\b`).test(shownCode);

/** Users are told to copy the opt-in steps and our adapters, which import these. */
const forCopies = ['steps', 'terminal', 'web'].flatMap((folder) =>
  [...readFileSync(`src/${folder}/public.ts`, 'utf8').matchAll(/\{([^}]*)\}/g)].flatMap(
    ([, list]) => list!.match(/\b(?!type\b)\w+/g) ?? [],
  ),
);
const needed = [...IN_SPEC, ...forCopies, ...Object.values(SIGNATURES).flat()];

it('exports only what the docs show, or what the spec, a documented signature or a copied file needs', () => {
  expect(exported.filter((name) => !isShown(name) && !needed.includes(name))).toEqual([]);
  expect(Object.keys(SIGNATURES).filter((name) => !isShown(name))).toEqual([]);
});

it('exports all that the spec, a documented signature or a copied file needs', () => {
  expect(needed.filter((name) => !exported.includes(name))).toEqual([]);
});

// A name that leaves this list goes into CHANGELOG.md.
it('exports each name from the subpath that is on record', async () => {
  const lines = entries.flatMap(({ subpath, values, types }) => [
    `chatlane${subpath.slice(1)}`,
    ...values.map((name) => `  ${name}`),
    ...types.map((name) => `  type ${name}`),
  ]);

  await expect(`${lines.join('\n')}\n`).toMatchFileSnapshot('exports.txt');
});

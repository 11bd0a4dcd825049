import { createGitHubAdapter } from '@chat-adapter/github';
import { BOT_NAME, hmac, logger, type Platform, SECRET, TOKEN } from './platform.js';

const USERS = {
  person: { id: 7, login: 'ada', type: 'User' },
  self: { id: 99, login: BOT_NAME, type: 'User' },
  'other bot': { id: 98, login: 'otherbot[bot]', type: 'Bot' },
};
const SENT = '2023-11-14T22:13:20Z';

export const github: Platform = {
  name: 'github',
  maxChars: 4096,
  lacks: ['direct', 'files', 'downloads'],
  threadId: () => 'github:acme/app:issue:1',
  createAdapter({ url }, config) {
    const settings = { token: TOKEN, webhookSecret: SECRET, userName: BOT_NAME, logger };
    const adapter = createGitHubAdapter({ ...settings, ...config, apiUrl: url });
    // Octokit logs each failed call, whatever logger the adapter has.
    adapter.octokit.log.error = () => {};
    return adapter;
  },

  event: ({ id, text, mention, from, raw }) => ({
    action: 'created',
    issue: { number: 1 },
    repository: { id: 1, name: 'app', full_name: 'acme/app', owner: { id: 2, login: 'acme', type: 'Organization' } },
    sender: USERS[from],
    comment: {
      id,
      body: mention ? `@${BOT_NAME} ${text}` : text,
      user: USERS[from],
      created_at: SENT,
      updated_at: SENT,
      ...raw,
    },
  }),
  sign: (body, { forged }) => ({
    'x-github-event': 'issue_comment',
    'x-hub-signature-256': `sha256=${hmac(body, forged)}`,
  }),

  readPost: ({ method, path, body }) =>
    method === 'POST' && path.endsWith('/comments') ? { chat: path, text: body.body } : undefined,
  answer({ method, path, body }, { calls }) {
    if (path === '/user') return { json: USERS.self };
    if (method !== 'POST') return undefined;
    if (body.body.length > 65_536) return { status: 422, json: { message: 'Validation Failed' } };
    return { status: 201, json: { id: 900_000 + calls.length, body: body.body, user: USERS.self } };
  },
  rateLimited: (seconds) => ({
    status: 429,
    headers: { 'retry-after': String(seconds) },
    json: { message: 'You have exceeded a secondary rate limit.' },
  }),
  forbidden: { status: 403, json: { message: 'Resource not accessible by integration' } },
  unauthorized: { status: 401, json: { message: 'Bad credentials' } },
};

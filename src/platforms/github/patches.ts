import { deferMarkdown, PARSER, type ParsesMarkdown } from '../lazy-markdown.js';
import type { Patches } from '../patches.js';

type Event = { action?: string; comment?: object; sender?: { id: number } };

export type Comment = { id: number; body?: string | null; user?: { id: number; login: string } | null };
type Call<Data> = (request: object) => Promise<{ data: Data }>;

/** Its own `postMessage` and `editMessage` would expand `{{emoji:…}}` in code. */
export interface Inside extends ParsesMarkdown {
  decodeThreadId(threadId: string): { owner: string; repo: string; prNumber: number; reviewCommentId?: number };
  getOctokitForThread(
    owner: string,
    repo: string,
  ): Promise<{
    issues: Record<'createComment' | 'updateComment', Call<Comment>> & {
      get: Call<Comment & { title: string; comments: number }>;
      listComments: Call<Comment[]>;
    };
    pulls: Record<'createReplyForReviewComment' | 'updateReviewComment', Call<Comment>>;
  }>;
  captureBotUserId(user: unknown): void;
}

export const patches: Patches<Inside> = {
  testedVersion: '4.39.0',
  needs: `${PARSER} decodeThreadId() getOctokitForThread() captureBotUserId() logger`,
  apply: deferMarkdown,
  // This counts comments on discussions and commits too, which it does not read.
  countMessages: ({ action, comment, sender }: Event, { botUserId }) =>
    Number(action === 'created' && comment !== undefined && String(sender?.id) !== botUserId),

  correct(message, adapter) {
    // It starts even if it cannot learn its own id.
    const { author } = message;
    if (!adapter.botUserId) {
      author.isMe ||= author.isBot === true || author.userName.toLowerCase() === adapter.userName.toLowerCase();
    }
  },
};

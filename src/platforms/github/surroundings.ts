import type { ThreadMessage } from '../../core/messages.js';
import { latestBefore, type Surroundings, toQuote } from '../surroundings.js';

type Comment = { id: number; body?: string | null; user?: { id: number; login: string } | null };
type Issue = Comment & { title: string; comments: number };

interface Inside {
  decodeThreadId(threadId: string): unknown;
  getOctokitForThread(
    owner: string,
    repo: string,
  ): Promise<{
    issues: {
      get(issue: object): Promise<{ data: Issue }>;
      listComments(page: object): Promise<{ data: Comment[] }>;
    };
  }>;
}

type Thread = { owner: string; repo: string; prNumber: number; reviewCommentId?: number };

const PAGE = 100;

export const surroundings: Surroundings<Inside> = {
  async threadMessages(adapter, threadId, before, limit) {
    const { owner, repo, prNumber, reviewCommentId } = adapter.decodeThreadId(threadId) as Thread;
    const read = ({ id, body, user }: Comment): ThreadMessage => ({
      id: String(id),
      ...toQuote(body ?? '', user?.id, user?.login),
      fromBot: String(user?.id) === adapter.botUserId,
    });
    if (reviewCommentId) {
      const { messages } = await adapter.fetchMessages(threadId, { limit: PAGE });
      const comments = messages.map(({ raw }) => read((raw as { comment: Comment }).comment));
      return latestBefore(comments, before, limit);
    }

    // The adapter would fetch the oldest comments, and not the issue that they are about.
    const { issues } = await adapter.getOctokitForThread(owner, repo);
    const where = { owner, repo, issue_number: prNumber };
    const { data: issue } = await issues.get(where);
    const last = Math.ceil(issue.comments / PAGE);
    const pages = await Promise.all(
      [last - 1, last]
        .filter((page) => page > 0)
        .map((page) => issues.listComments({ ...where, per_page: PAGE, page })),
    );
    const opening = { ...issue, body: `${issue.title}\n\n${issue.body ?? ''}`.trim() };
    return latestBefore([opening, ...pages.flatMap(({ data }) => data)].map(read), before, limit);
  },
};

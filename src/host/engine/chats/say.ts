import { hash } from 'node:crypto';
import { ValidationError } from '../../../core/errors.js';
import { type RunRequest, STORED_FILE, type StoredFile } from '../../../core/host.js';
import { paragraphs } from '../../../core/outgoing.js';
import { directThreadOf } from '../../../core/run.js';
import type { ExecutionContext } from '../../../pipeline/execution-context.js';
import type { Slot } from '../../../pipeline/stack.js';
import type { PendingTurn } from '../../stores/pending-turns.js';
import { senderOf, tagOf } from '../../stores/people.js';
import type { Attempt } from '../attempt/attempt.js';
import { shownTexts } from '../attempt/group-view.js';
import { conversationIdOf } from '../identifiers.js';
import type { WholeContent } from '../replies/content.js';

type Say = NonNullable<RunRequest['say']>;

/** What a run stores of staff's words, beside their body. */
export function toSay(content: WholeContent, by?: string): { say: RunRequest['say']; files: StoredFile[] } {
  const { title, body, format, buttons, files = [] } = content;
  if (!paragraphs(title, body).trim() && files.length === 0) throw new ValidationError('chats.say: the text is blank.');
  const stored = files.map((file) => ({ ...file, ref: STORED_FILE + hash('sha256', file.data) }));
  return {
    say: {
      by: by?.trim() || undefined,
      title,
      format,
      buttons,
      files: stored.map(({ name, mimeType, ref }) => ({ name, mimeType, ref })),
    },
    files: stored.map(({ ref, data }) => ({ ref, data })),
  };
}

/** What takes the place of the execution stack in a run that only passes on staff's words. */
export function saySteps({ claim, runtime }: Attempt, say: Say): Slot<ExecutionContext>[] {
  async function step(ctx: ExecutionContext, next: () => Promise<void>) {
    const { by: _, files: stored = [], ...extras } = say;
    const body = claim.request.input.message.text;
    const files = await Promise.all(
      stored.map(async ({ ref, ...file }) => ({ ...file, data: (await runtime.store.getFile(ref)) as Uint8Array })),
    );
    await ctx.reply({ ...extras, body, files });
    await next();
  }
  return [{ name: 'say', step }];
}

/** What the agent is to remember of staff's words, once any of them have arrived. */
export function staffTurn({ claim, messages }: Attempt, { by, title, files = [] }: Say): PendingTurn | undefined {
  if (!messages.hasReplied) return undefined;
  const { agent, address, conversation, input } = claim.request;
  const mark = `[Written by staff${by ? ` member ${JSON.stringify(by)}` : ''}, not by you]`;
  const content = paragraphs(mark, title, input.message.text, ...files.map(({ name }) => `[File: ${name}]`));
  return {
    agent,
    address,
    conversation: conversation && conversationIdOf(agent, conversation),
    afterSeq: claim.seq,
    owner: tagOf(senderOf(claim.request)),
    data: { thread: directThreadOf(input), messages: [{ role: 'assistant', content }], taint: [], run: claim.id },
  };
}

/** The same for a trigger in a chat whose conversation is not known. Its own text is the owner's, and is left out. */
export function triggerTurn(attempt: Attempt): PendingTurn | undefined {
  const { id, seq, request } = attempt.claim;
  const messages = shownTexts(attempt).flatMap((content) => (content ? { role: 'assistant' as const, content } : []));
  if (messages.length === 0) return undefined;
  const data = { messages, taint: attempt.taint, run: id };
  return { agent: request.agent, address: request.address, afterSeq: seq, run: seq, data };
}

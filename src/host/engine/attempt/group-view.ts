import type { RunRequest } from '../../../core/host.js';
import type { ConversationMessage } from '../../../core/run.js';
import type { TurnData } from '../../stores/turns.js';
import type { Attempt } from './attempt.js';

// What a group saw of a turn. Its other members' runs get no more than that.

/** Stored with a turn, where its messages do not tell. */
export interface Seen {
  /** Its prompt was never in the chat. */
  unseenPrompt?: true;
  /** What the chat showed of the answer, if that is not the answer's own text. */
  shown?: string[];
  /** A step made it while memory was private. */
  shared?: true;
}

/** A reminder's note, a trigger's text and a slash command's arguments are not posted. */
export const isUnseen = ({ triggered, input }: RunRequest) => triggered || input.interaction?.type === 'command';

/** A tool may have sent the answer, an outbound step may have changed it, or it may have gone to another chat. */
export function seenOf(attempt: Attempt, { messages }: TurnData): Seen {
  const written = messages.flatMap((message) => (message.role === 'assistant' && textOf(message)) || []);
  const shown = attempt.messages.agentHasSent() ? shownTexts(attempt) : written;
  return {
    ...(isUnseen(attempt.claim.request) && { unseenPrompt: true }),
    ...(shown.join() !== written.join() && { shown }),
  };
}

/** Nothing for a summary that was made while memory was not private, since that may tell of anyone's tool calls. */
export function asGroupSaw<Turn extends TurnData & Seen>(turn: Turn): Turn | undefined {
  const { pinned, run, shared, unseenPrompt, shown } = turn;
  if (pinned && !run && !shared) return undefined;
  const said = (content: string) => (content ? { role: 'assistant' as const, content } : []);
  const messages = turn.messages.flatMap((message) => {
    if (message.role === 'assistant') return shown ? [] : said(textOf(message));
    return message.role === 'tool' || unseenPrompt ? [] : message;
  });
  return { ...turn, messages: Array.isArray(shown) ? [...messages, ...shown.flatMap(said)] : messages };
}

function textOf({ content }: ConversationMessage): string {
  if (typeof content === 'string') return content;
  return (content as { type: string; text?: string }[]).map(({ type, text }) => (type === 'text' ? text : '')).join('');
}

/** The agent's replies and questions in the source chat, as they stand now. */
export function shownTexts({ claim, messages, replies }: Attempt): string[] {
  const earlier = claim.messages.filter((one) => one.state !== 'superseded' && messages.find(one.position) === one);
  const ofThisAttempt = [...replies].flatMap(([position, { latest }]) => latest ?? messages.find(position) ?? []);
  // An edit has the platform's id of the message that it changes, and so takes its place.
  const texts = new Map<unknown, string>();
  for (const { position, post, progress, target, shown } of [...earlier, ...ofThisAttempt]) {
    const isSaid = progress.kind === 'reply' || progress.kind === 'question';
    const isAnswer = isSaid && !progress.byStep && target?.address === claim.request.address;
    if (isAnswer && shown) texts.set(post ?? position, shown.text);
  }
  return [...texts.values()];
}

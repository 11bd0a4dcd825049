import type { ClickEvent, ClickReading } from '../profile.js';
import type { Inside } from './inside.js';

type Control = { action_id?: string; action_ts?: string; url?: string };

interface Click {
  actions: Control[];
  channel?: { id?: string };
  container?: { channel_id?: string; message_ts?: string; thread_ts?: string };
  message?: { ts?: string; thread_ts?: string; blocks?: { elements?: Control[] }[] };
}

export function readClick(
  { raw, actionId, threadId, triggerId }: ClickEvent,
  adapter: Inside,
): ClickReading | undefined {
  const { actions, channel, container, message } = raw as Click;
  const controls = [...actions, ...(message?.blocks ?? []).flatMap(({ elements = [] }) => elements)];
  // Slack reports a click on a link too. One in a dialog or on the Home tab is in no chat.
  if (!threadId || controls.some(({ action_id, url }) => action_id === actionId && url)) return undefined;
  // The adapter's id for an ephemeral message holds a secret URL.
  const messageId = message?.ts ?? container?.message_ts;
  const isReply = (message?.thread_ts ?? container?.thread_ts ?? messageId) !== messageId;
  // It starts a thread at the clicked message, which a plain direct chat's messages do not.
  const isPlain = adapter.isDM?.(threadId) && !adapter.agentView && !isReply;
  return {
    eventId: triggerId ?? actions[0]?.action_ts,
    threadId: isPlain ? `slack:${channel?.id ?? container?.channel_id}:` : threadId,
    messageId,
  };
}

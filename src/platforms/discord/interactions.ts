import type { AsyncLocalStorage } from 'node:async_hooks';
import type { Interactions } from '../interactions.js';
import { NO_PINGS } from './upload.js';

interface Inside {
  requestContext: AsyncLocalStorage<object>;
  discordFetch(path: string, method: string, body?: object): Promise<unknown>;
}

type Click = { id: string; data: { custom_id: string; values?: string[] } };
type Command = { id: string; application_id: string; token: string };

const ANSWER_WITH_MESSAGE = 4;
const ONLY_FOR_SENDER = 64;

export const interactions: Interactions<Inside> = {
  readClick({ raw, value }) {
    const { id, data } = raw as Click;
    // It gives a button that has no value its id for one.
    return { eventId: id, value: data.values?.length || data.custom_id.includes('\n') ? value : undefined };
  },

  // The adapter defers its answer, so Discord would show "thinking" until a call with the command's token. A run has
  // no token, and may come after it has expired. So the command is answered with its name, and replies are plain posts.
  readCommand({ raw, command }, adapter) {
    const { id, application_id: app, token } = raw as Command;
    const echo = { content: command, ...NO_PINGS };
    return {
      eventId: id,
      answer: Response.json({ type: ANSWER_WITH_MESSAGE, data: { ...echo, flags: ONLY_FOR_SENDER } }),
      acknowledge: () => adapter.discordFetch(`/webhooks/${app}/${token}/messages/@original`, 'PATCH', echo),
    };
  },
  // In that context, it sends each post to the chat as the command's answer.
  leaveCommand: (work, adapter) => adapter.requestContext.run({}, work),
};

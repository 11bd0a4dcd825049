import type { Message } from 'chat';
import type { ChannelHost } from '../../core/host.js';
import type { Values } from '../../core/values.js';
import type { Link } from '../link.js';
import type { Session } from '../session.js';
import type { Place } from './chat-order.js';
import type { Hold } from './holding.js';
import type { IntakeRecord } from './intake-record.js';

/**
 * The host as one message's steps see it: `dispatch` and `cancel` wait for the chat's earlier messages.
 * With `hold`, each call waits out an outage.
 */
export function hostFor(
  { host, clock }: Session,
  { patches, adapter }: Link,
  message: Message,
  place: Place,
  hold: Hold | undefined,
  record: IntakeRecord,
): ChannelHost {
  const { agents, keepsFiles, values } = host;
  const [cancel, decide, ownPost] = [host.cancel?.bind(host), host.decide?.bind(host), host.ownPost?.bind(host)];
  const call: Hold['call'] = (work, fileBytes) => (hold ? hold.call(work, fileBytes) : work());

  async function inTurn<T>(work: () => Promise<T>, fileBytes?: number): Promise<T> {
    const waiting = place.turn();
    if (waiting) {
      hold?.beforeWaiting(fileBytes);
      await waiting;
    }
    return await call(work, fileBytes);
  }

  return {
    agents,
    clock,
    keepsFiles,
    values: values && hold ? patientValues(values, call) : values,
    ownPost: ownPost && ((thread) => call(() => ownPost(thread))),
    decide: decide && ((click) => call(() => decide(click))),
    cancel: cancel && ((request) => inTurn(() => cancel(request)).then((result) => record.noteCancel(result))),
    dispatch(run) {
      async function store() {
        if (patches.beforeStoring) await patches.beforeStoring(message, adapter);
        return await host.dispatch(run);
      }
      return inTurn(
        store,
        run.files?.reduce((sum, { data }) => sum + data.length, 0),
      );
    },
  };
}

function patientValues(values: Values, call: Hold['call']): Values {
  return {
    get: (key) => call(() => values.get(key)),
    set: (key, value, ttlMs) => call(() => values.set(key, value, ttlMs)),
    update: (key, change) => call(() => values.update(key, change)),
  };
}

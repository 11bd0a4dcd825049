import { decodeAddress, encodeAddress } from '../../core/address.js';
import { ValidationError } from '../../core/errors.js';
import { RUN_STATUSES, type RunQuery } from '../stores/runs.js';

/** The filter of the list of runs, as typed. */
export type RunFilter = Record<'q' | 'status' | 'agent' | 'chat' | 'sender', string>;

export function readFilter(parameters: Record<string, string | undefined>): RunFilter {
  const { q = '', status = '', agent = '', chat = '', sender = '' } = parameters;
  return {
    q: q.trim(),
    status: status.trim().toLowerCase(),
    agent: agent.trim(),
    chat: chat.trim(),
    sender: sender.trim(),
  };
}

export function toQuery({ q, status, agent, chat, sender }: RunFilter): RunQuery {
  const known = RUN_STATUSES.find((known) => known === status);
  if (status && !known) throw new ValidationError(`A status is one of ${RUN_STATUSES.join(', ')}.`);
  return {
    search: q || undefined,
    status: known,
    agent: agent || undefined,
    address: chat ? addressOf(chat) : undefined,
    authorId: sender || undefined,
  };
}

/** A chat is named by its thread's id, where that begins with its adapter's name, and otherwise by its address. */
export function chatFilterOf(address: string): string {
  const { adapter, threadId } = decodeAddress(address, Infinity);
  return threadId.startsWith(`${adapter}:`) && adapter !== 'chat' ? threadId : address;
}

export function addressOf(chat: string): string {
  const [adapter = ''] = chat.split(':');
  if (adapter === chat) throw new ValidationError('A chat is named as on the page of a run, such as telegram:1234.');
  return adapter === 'chat' ? chat : encodeAddress({ adapter, threadId: chat }, Infinity);
}

import { generateId } from 'ai';
import { type Message, post, Refusal } from './api.js';
import { refresh, showDelivered } from './chat.js';
import { repeat, state, type Unsent, update } from './state.js';

// Keeps each message until the bot has it. It is in IndexedDB, since files do not fit into localStorage.
// Tabs need no lock: each sends the oldest message first, and the bot takes an id only once.

const RETRY_MS = 2000;
const REFUSED_FOR_GOOD = [400, 409, 413, 415];

const otherTabs = new BroadcastChannel('chat-outbox');
const database = new Promise<IDBDatabase>((resolve, reject) => {
  const opening = indexedDB.open('chat-outbox');
  opening.onupgradeneeded = () => opening.result.createObjectStore('unsent', { keyPath: 'key', autoIncrement: true });
  opening.onsuccess = () => resolve(opening.result);
  opening.onerror = () => reject(opening.error);
});

/** Makes a change, if any, and shows the outbox as it then is. */
async function sync(change?: (store: IDBObjectStore) => void): Promise<void> {
  const transaction = (await database).transaction('unsent', 'readwrite');
  change?.(transaction.objectStore('unsent'));
  const all = transaction.objectStore('unsent').getAll();
  await new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error);
  });
  update({ outbox: all.result });
  if (change) otherTabs.postMessage('changed');
}

export const remove = ({ key }: Unsent) => sync((store) => store.delete(key));

/** When a 429 has been waited out. */
let notBefore = 0;

async function deliver(unsent: Unsent): Promise<void> {
  try {
    await post(unsent.message);
  } catch (error) {
    if (!(error instanceof Refusal && REFUSED_FOR_GOOD.includes(error.status))) throw error;
    // A click is also refused when another tab has just delivered it.
    await sync();
    if (!state.outbox.some(({ key }) => key === unsent.key)) return;
    return sync((store) => store.put({ ...unsent, refusal: error.message }));
  }
  showDelivered(unsent.message);
  await remove(unsent);
}

const flush = repeat(async () => {
  try {
    await sync();
    if (Date.now() < notBefore) return notBefore - Date.now();
    for (let next; (next = state.outbox.find(({ refusal }) => !refusal)); ) await deliver(next);
    update({ delay: undefined });
    return 10 * RETRY_MS;
  } catch (error) {
    const isTooFast = error instanceof Refusal && error.status === 429;
    if (isTooFast) notBefore = Date.now() + error.waitMs;
    update({ delay: isTooFast ? 'That was a lot at once, so it goes out shortly.' : 'We keep trying.' });
    return RETRY_MS;
  }
});

otherTabs.onmessage = () => {
  void sync();
  refresh();
};

/** Resolves to false if the message could not be kept. */
export async function send(parts: Message['parts']): Promise<boolean> {
  update({ error: undefined });
  try {
    await sync((store) => store.add({ message: { id: generateId(), role: 'user', parts } }));
  } catch {
    update({ error: 'Your message was not sent, since this browser has no room to keep it.' });
    return false;
  }
  flush();
  return true;
}

import type { OutgoingFile } from '../../core/outgoing.js';
import { readObject } from '../json.js';

export interface Uploader {
  apiBaseUrl: string;
  resolveBotToken(): Promise<string>;
  resolveThreadChannelId(channelId: string, threadId?: string): Promise<string>;
  decodeThreadId(threadId: string): unknown;
}

export const NO_PINGS = { allowed_mentions: { parse: [] } };

/** For a few minutes, Discord answers the same nonce with the message that it has already made. */
export const onlyOnce = (nonce: string) => ({ nonce, enforce_nonce: true });

/** The adapter's own upload ignores `apiUrl`, and its error has neither a status nor a code. */
export async function upload(adapter: Uploader, to: string, file: OutgoingFile, key: string): Promise<void> {
  const { name, data, mimeType } = file;
  const { channelId, threadId } = adapter.decodeThreadId(to) as { channelId: string; threadId?: string };
  const channel = await adapter.resolveThreadChannelId(channelId, threadId);
  const body = new FormData();
  body.append(
    'payload_json',
    JSON.stringify({ ...NO_PINGS, ...onlyOnce(key), attachments: [{ id: 0, filename: name }] }),
  );
  body.append('files[0]', new Blob([new Uint8Array(data)], { type: mimeType }), name);
  const headers = { authorization: `Bot ${await adapter.resolveBotToken()}` };
  const response = await fetch(`${adapter.apiBaseUrl}/channels/${channel}/messages`, { method: 'POST', headers, body });
  const message = await response.text();
  if (response.ok) return;

  // In the shape of the adapter's other errors.
  const { code } = (readObject(message) ?? {}) as { code?: number };
  const originalError = { status: response.status, code, message };
  throw Object.assign(new Error(`Discord answered an upload with ${response.status}`), { originalError });
}

import { subscribe } from 'node:diagnostics_channel';

/** Discord asks for this form, and may block any other. */
const USER_AGENT = 'DiscordBot (https://www.npmjs.com/package/chatlane, 0.1)';
const origins = new Set<string>();

/** Replaces Node's default in each `fetch` to that API. The adapter takes neither headers nor a `fetch` of ours. */
export function setUserAgent(apiUrl: string): void {
  if (origins.size === 0) subscribe('undici:request:create', replaceDefault);
  origins.add(URL.canParse(apiUrl) ? new URL(apiUrl).origin : apiUrl);
}

function replaceDefault(event: unknown): void {
  // The headers are a list of names and values. Another copy of undici may have a string, and a throw would end the process.
  const { origin, headers } = (event as { request: { origin: unknown; headers: unknown } }).request;
  if (!origins.has(String(origin)) || !Array.isArray(headers)) return;
  const at = headers.indexOf('user-agent') + 1;
  if (headers[at] === 'node') headers[at] = USER_AGENT;
}

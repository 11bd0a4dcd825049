import { createHmac, timingSafeEqual } from 'node:crypto';

export interface Verifies {
  signingSecret?: string;
  webhookVerifier?: (request: Request, body: string) => unknown;
}

const MAX_SKEW_SECONDS = 300;
const SIGNATURE = /^v0=([\da-fA-F]{64})$/;
const ours = new WeakSet<object>();

/** The adapter imports its secret into Web Crypto for each webhook, which is a third of a webhook's cost. */
export function verifyQuickly(adapter: Verifies): void {
  if (adapter.webhookVerifier || !adapter.signingSecret) return;
  adapter.webhookVerifier = ({ headers }, body) => isSigned(adapter.signingSecret, headers, body);
  ours.add(adapter.webhookVerifier);
}

export function verifiesItself({ webhookVerifier }: Verifies): boolean {
  return !webhookVerifier || ours.has(webhookVerifier);
}

function isSigned(secret: string | undefined, headers: Headers, body: string): boolean {
  const timestamp = headers.get('x-slack-request-timestamp');
  const given = SIGNATURE.exec(headers.get('x-slack-signature') ?? '')?.[1];
  const isFresh = Math.abs(Math.floor(Date.now() / 1000) - Number(timestamp)) <= MAX_SKEW_SECONDS;
  if (!secret || !given || !isFresh) return false;
  return timingSafeEqual(
    createHmac('sha256', secret).update(`v0:${timestamp}:${body}`).digest(),
    Buffer.from(given, 'hex'),
  );
}

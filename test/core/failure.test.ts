import { ChatError, ValidationError } from 'chatlane';
import { expect, it } from 'vitest';
import { Interruption, readFailure } from '../../src/core/failure.js';

const NOW = Date.UTC(2030, 0, 1);
const failing = (hints: object) => Object.assign(new Error('Failed.'), hints);
const causedBy = (hints: object) => new Error('Failed.', { cause: failing(hints) });

it.each<[string, unknown]>([
  ...[429, 502, 503, 529].map((status): [string, unknown] => ['outage', failing({ status })]),
  ['outage', causedBy({ response: { status: 503 } })],
  ['outage', causedBy({ code: 'ECONNREFUSED' })],
  ['outage', failing({ statusCode: 500, isRetryable: true })],
  ['outage', new ChatError('chat_request', 'Failed.', { outage: true, mayBeDelivered: true })],
  ['outage', new Interruption('The store is away.')],
  ['outage', causedBy({ code: 'CERT_HAS_EXPIRED' })],
  ['outage', causedBy({ code: 'DEPTH_ZERO_SELF_SIGNED_CERT' })],
  ['ordinary', failing({ code: 'UNCERTAIN_STOCK' })],
  ['ordinary', failing({ code: 'GIFT_CERT_HAS_EXPIRED' })],
  ['ordinary', failing({ status: 500 })],
  ['ordinary', causedBy({ code: 'ECONNRESET' })],
  ['ordinary', new ChatError('chat_request', 'Timed out.', { retryable: true, mayBeDelivered: true })],
  ['ordinary', 'a string'],
  ['ordinary', undefined],
  ['final', new ValidationError('No.', { cause: failing({ status: 503 }) })],
  ['final', failing({ status: 503, retryable: false })],
  ['final', failing({ statusCode: 402, isRetryable: false })],
])('reads as %s: %o', (kind, error) => {
  expect(readFailure(error, NOW).kind).toBe(kind);
});

it.each([
  [1500, failing({ responseHeaders: { 'retry-after-ms': '1500', 'retry-after': '2' } })],
  [20_000, failing({ headers: { 'Retry-After': ' 20 ' } })],
  [90_000, failing({ responseHeaders: { 'retry-after': new Date(NOW + 90_000).toUTCString() } })],
  [0, failing({ responseHeaders: { 'retry-after': new Date(NOW - 1000).toUTCString() } })],
  [7000, causedBy({ response: { headers: new Headers({ 'retry-after': '7' }) } })],
  [undefined, failing({ responseHeaders: { 'retry-after': 'soon' }, retryAfterMs: Infinity })],
])('finds a wait of %s ms', (ms, error) => {
  expect(readFailure(error, NOW).retryAfterMs).toBe(ms);
});

it.each([
  [404, causedBy({ response: { status: 404 } })],
  [402, failing({ statusCode: 402, isRetryable: false })],
  [undefined, failing({ status: 'sold out' })],
])('finds the status %s', (status, error) => {
  expect(readFailure(error).status).toBe(status);
});

it('ends at an error that causes itself', () => {
  const error = new Error('Loop.');
  error.cause = error;
  expect(readFailure(error, NOW).kind).toBe('ordinary');
});

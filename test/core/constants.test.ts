import * as chatlane from 'chatlane';
import { expect, it } from 'vitest';

it('exports the limits, defaults and error codes', () => {
  expect({ ...chatlane }).toMatchObject({
    CHAT_CHANNEL_NAME: 'chat',
    CHAT_TEXT_MAX_CHARS: 4096,
    CHAT_TIMEOUT_MS: 30_000,
    CHAT_BODY_LIMIT_BYTES: 1_048_576,
    CHAT_WEBHOOK_TIMEOUT_MS: 30_000,
    CHAT_STOP_TIMEOUT_MS: 30_000,
    CHAT_REQUEST_ERROR_CODE: 'chat_request',
    CHAT_INTAKE_FAILED_ERROR_CODE: 'chat_intake_failed',
    CHAT_STOP_TIMEOUT_ERROR_CODE: 'chat_stop_timeout',
    DEFAULT_CHAT_EVENTS: ['direct', 'mention'],
  });
});

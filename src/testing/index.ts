export { createTestAdapter, type TestAdapter } from './adapter.js';
export { createTestBot, type OfflineOptions, type TestBot } from './bot.js';
export { createTestClock, type TestClock } from './clock.js';
export { intakeContext, outboundContext } from './contexts.js';
export { executionContext } from './execution-context.js';
export { createTestHost, type TestHost } from './host.js';
export type { TestMessage } from './message.js';
export { runStep } from './run-step.js';

// The opt-in steps may import only this file, all of which the package exports. So anyone could have written them.

export { sleep } from '../core/clock.js';
export { CHAT_INTAKE_FAILED_ERROR_CODE, CHAT_REQUEST_ERROR_CODE } from '../core/constants.js';
export { ChatError, InvalidAgentDefinitionError, ValidationError } from '../core/errors.js';
export { readFailure } from '../core/failure.js';
export type { ChatIncoming, ChatPayload, Json, Quote } from '../core/messages.js';
export { checkOptions } from '../core/options.js';
export { type Text, textWriter } from '../core/text.js';
export type { Values } from '../core/values.js';
export type { ToolCall } from '../pipeline/around-tool.js';
export type { ExecutionContext, ExecutionMiddleware, LaterRun } from '../pipeline/execution-context.js';
export type { IntakeContext, IntakeMiddleware } from '../pipeline/intake-context.js';
export type { OutboundContext, OutboundMiddleware } from '../pipeline/outbound-context.js';
export type { Middleware } from '../pipeline/stack.js';
export { excerpt } from '../text/excerpt.js';
export { inspectFile } from '../text/inspect-file.js';
export { splitMessage } from '../text/split-message.js';
export { commandMatcher } from './command.js';
export { checkText } from './intake/check-text.js';

export { createMemoryStore } from '../stores/memory.js';
export type { Store } from '../stores/store.js';
export { type Agent, defineAgent, defineTool, type RunContext, type Tool } from './agent.js';
export type { Approval } from './approvals.js';
export { Engine } from './engine.js';
export type { EngineOptions } from './options.js';
export type { Run } from './runs.js';

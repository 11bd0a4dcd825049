import { hash } from 'node:crypto';
import type { ConversationTarget, RunRequest, StoredFile } from '../../core/host.js';
import type { NewRun } from '../stores/queue.js';

// These ids are stored, so their recipes never change.

/** 128 bits of hex: safe in a URL and in any database, whatever text went in. */
function digest(...parts: string[]): string {
  return hash('sha256', JSON.stringify(parts)).slice(0, 32);
}

export function isDigest(value: unknown): value is string {
  return typeof value === 'string' && /^[0-9a-f]{32}$/.test(value);
}

export function runIdOf({ agent, idempotencyKey }: Pick<RunRequest, 'agent' | 'idempotencyKey'>): string {
  return digest('run', agent, idempotencyKey);
}

export function conversationIdOf(agent: string, { account, chat, audience }: Omit<ConversationTarget, 'text'>): string {
  return digest('conversation', agent, account, chat, audience);
}

/** Runs that share a lane wait for each other. Staff have one of their own in each chat. */
export function laneOf({ agent, conversation, concurrency, channel, address, say }: RunRequest): string {
  if (say) return digest('staff', address);
  if (conversation) return conversationIdOf(agent, conversation);
  return digest('chat', agent, concurrency?.key ?? `${channel}:${address}`);
}

export function toNewRun(request: RunRequest, createdAt: number, files?: StoredFile[]): NewRun {
  const maxRuns = request.conversation || request.say ? 1 : (request.concurrency?.maxRuns ?? 1);
  return { id: runIdOf(request), lane: laneOf(request), maxRuns, request, createdAt, files };
}

export function approvalIdOf(position: string): string {
  return digest('approval', position);
}

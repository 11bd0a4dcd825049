import type { Json } from '../../core/messages.js';
import type { ApprovalRecord, Claim, RunRecord, RunStatus, StoredValue } from './store.js';

// Both SQL stores keep all free text as JSON text, whose escapes carry NUL and lone surrogates unharmed.

export interface RunRow {
  id: string;
  status: RunStatus;
  request: string;
  attempts: number;
  claims: number;
  error: string | null;
  skipped: string | null;
  created_at: number;
  finished_at: number | null;
}

export type JournalRow = { key: string; value: string };
export type ApprovalRow = { data: string; decision: string | null };
export type ValueRow = { json: string; expires_at: number | null };

export function toJsonText(value: unknown): string | null {
  return JSON.stringify(value) ?? null;
}

function fromJsonText<T>(text: string | null): T {
  return (text === null ? undefined : JSON.parse(text)) as T;
}

export function toRunRecord(row: RunRow): RunRecord {
  const { id, status, request, attempts, error, skipped, created_at, finished_at } = row;
  return {
    id,
    status,
    attempts,
    request: fromJsonText(request),
    error: fromJsonText(error),
    ...(skipped !== null && { skipped: fromJsonText<string>(skipped) }),
    createdAt: created_at,
    finishedAt: finished_at ?? undefined,
  };
}

export function toClaim({ id, request, attempts, claims }: RunRow, journal: JournalRow[]): Omit<Claim, 'settle'> {
  return {
    id,
    attempts,
    request: fromJsonText(request),
    interruptions: claims - 1,
    journal: new Map(journal.map(({ key, value }) => [fromJsonText<string>(key), fromJsonText<Json>(value)])),
  };
}

export function toStoredValue({ json, expires_at }: ValueRow): StoredValue {
  return { json, expiresAt: expires_at ?? undefined };
}

export function toApprovalRecord({ data, decision }: ApprovalRow): ApprovalRecord {
  return { ...fromJsonText<ApprovalRecord>(data), decision: fromJsonText(decision) };
}

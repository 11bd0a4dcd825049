import type { StateAdapter } from 'chat';
import type { Values } from '../core/values.js';

// Only a Chat state that is kept in an engine's store has these members. It lasts as long as the runs, and erasure reaches it.

export const updateValue = Symbol('updateValue');
/** Gives the state as one adapter is to have it, so that erasure knows whose ids are in what that writes. */
export const forAdapter = Symbol('forAdapter');

export type OwnState = StateAdapter & { [updateValue]: Values['update']; [forAdapter](name: string): OwnState };

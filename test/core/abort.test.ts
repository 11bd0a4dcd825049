import { describe, expect, it, vi } from 'vitest';
import { forwardAbort, LazyAbort } from '../../src/core/abort.js';

describe('LazyAbort', () => {
  const reason = new Error('Stop.');

  it('aborts a signal that was asked for earlier, and one that is asked for later', () => {
    const [early, late] = [new LazyAbort(), new LazyAbort()];
    const { signal } = early;
    early.abort(reason);
    late.abort(reason);

    expect(signal.reason).toBe(reason);
    expect(late.signal.reason).toBe(reason);
    expect(early.signal).toBe(signal);
  });

  it('keeps its first reason', () => {
    const lazy = new LazyAbort();
    lazy.throwIfAborted();
    lazy.abort(reason);
    lazy.abort(new Error('Later.'));

    expect(() => lazy.throwIfAborted()).toThrow(reason);
  });

  it('passes its abort on, except to what was unlinked', () => {
    const [lazy, linked, unlinked] = [new LazyAbort(), { abort: vi.fn() }, { abort: vi.fn() }];
    forwardAbort(lazy, linked);
    forwardAbort(lazy, unlinked)();
    lazy.abort(reason);

    expect(linked.abort).toHaveBeenCalledExactlyOnceWith(reason);
    expect(unlinked.abort).not.toHaveBeenCalled();
  });
});

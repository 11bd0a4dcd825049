import type { Surroundings } from '../surroundings.js';

type Raw = { message?: { context?: { forwarded?: boolean; frequently_forwarded?: boolean } } };

export const surroundings: Surroundings = {
  // A reply has only the id of what it answers, and a forward no author.
  surrounding({ raw, text }) {
    const context = (raw as Raw | undefined)?.message?.context;
    return context?.forwarded || context?.frequently_forwarded ? { forwarded: { text }, ownText: '' } : undefined;
  },
};

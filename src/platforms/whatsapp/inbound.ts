import type { Inbound } from '../inbound.js';

type Raw = { message?: { type: string } & Record<string, { id?: string; caption?: string } | undefined> };

export const inbound: Inbound = {
  verifiesByGet: true,
  handsOverLate: () => false,

  correct(message) {
    // It makes up a text such as `[Image]`, and drops a video's caption.
    const inbound = (message.raw as Raw | undefined)?.message;
    const media = inbound?.[inbound.type];
    if (media?.id) message.text = media.caption ?? '';
  },
};

import { expect, it } from 'vitest';
import { startedChannel } from '../support/channel.js';

it.each(['first', 'second', 'third'])('answers 503 if only the %s message of a webhook fails', async (failing) => {
  const texts = ['first', 'second', 'third'];
  const { deliver, host } = await startedChannel({
    allowMessage({ message }) {
      if (message.text === failing) throw new Error('The directory is down.');
      return true;
    },
  });

  expect(await deliver(...texts.map((text) => ({ text, threadId: `test:direct-${text}` })))).toBe(503);
  expect(host.runs).toHaveLength(2);
});

import { splitMessage } from 'chatlane';
import { expect, it } from 'vitest';

/** The parts, and whether the event loop had a turn before the last. */
async function readInTurns(body: string, format: 'markdown' | 'text') {
  let hadTurn = false;
  setImmediate(() => (hadTurn = true));
  const parts: object[] = [];
  for await (const part of splitMessage({ body, format }, { maxChars: 4096 })) parts.push(part);
  return { parts, hadTurn };
}

it.each(['markdown', 'text'] as const)(
  'lets other work run while it cuts long %s, into the same parts',
  async (format) => {
    const body = 'Some **words**.\n\n'.repeat(2000);
    const parts = [...splitMessage({ body, format }, { maxChars: 4096 })];

    expect(await readInTurns(body, format)).toEqual({ parts, hadTurn: true });
  },
);

it('cuts a short plain text at once', async () => {
  expect(await readInTurns('word '.repeat(1000), 'text')).toMatchObject({ parts: { length: 2 }, hadTurn: false });
});

it.each(['markdown', 'text'] as const)('measures each part of %s a few times, however many there are', (format) => {
  let measured = 0;
  const fits = (text: string) => (measured++, text.length <= 1000);
  const parts = [...splitMessage({ body: 'word '.repeat(20_000), format }, { maxChars: 2000, fits })];

  expect(measured / parts.length).toBeLessThan(4);
});

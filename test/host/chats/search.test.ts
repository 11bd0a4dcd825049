import { createMemoryStore } from 'chatlane/engine';
import { expect, it } from 'vitest';
import { matcher } from '../../../src/host/engine/admin/search.js';
import { beforeStatements, recordStatements } from '../support/driver.js';
import { describeEachStore } from '../support/stores.js';
import { startDesk } from './support.js';

const SAID = [
  ['Zoë Müller', 'Die Straße ist falsch'],
  ['İpek', 'ISPARTA kargo 100% _late_'],
  ['Οδυσσέας', 'Где мой ЗАКАЗ?'],
  ['田中', 'ＡＢＣの注文が届かない'],
  ['민수', '한국 배송'],
];

describeEachStore((newDatabase) => {
  it('finds runs by name and words, in any case and script, newest first', async () => {
    const desk = await startDesk(newDatabase(), () => {});
    await desk.say(...SAID.map(([fullName, text]) => ({ text, author: { fullName } })));
    const found = async (search: string, more = {}) =>
      (await desk.engine.runs.list({ search, ...more })).map(({ input }) => input.message.author.name).join();

    for (const [search, names] of [
      ['zoe  STRASSE', 'Zoë Müller'],
      ['mu\u0308ller ', 'Zoë Müller'],
      ['ipek ısparta', 'İpek'],
      ['%', 'İpek'],
      ['ΟΔΥΣΣΕΑΣ заказ', 'Οδυσσέας'],
      ['abc 注文', '田中'],
      ['한국', '민수'],
      ['하', ''],
      ['zoe kargo', ''],
      ['user-1', ''],
      ['l', 'İpek,Zoë Müller'],
    ]) {
      expect(await found(search!), search).toBe(names);
    }
    expect(await found('l', { limit: 1, order: 'oldest' })).toBe('Zoë Müller');
    expect(await found('l', { status: 'failed' })).toBe('');
    expect(await found(' ', { limit: 1 })).toBe('Zoë Müller');
  });
});

it.each([
  ['"late kettle"', 'my kettle is late', true],
  ['“late kettle”', 'my kettle is late', true],
  ["'late kettle'", 'my kettle is late', true],
  ['kettle, late', 'my kettle is late', true],
  ['late,kettle?!', 'my kettle is late', true],
  ['(kettle) - *late*…', 'my kettle is late', true],
  ['late...kettle—my', 'my kettle is late', true],
  ['"late teapot"', 'my kettle is late', false],
  ['¿«pedido»?', 'mi pedido', true],
  ['„Kanne“', 'die Kanne', true],
  ['「注文」、ケトル。', 'ケトルの注文', true],
  ['الطلب،متأخر؟', 'متأخر هذا الطلب', true],
  ['देर।', 'देर से', true],
  ['don’t', "I don't know", true],
  ["don't", 'I don’t know', true],
  ['#A-12', 'order #A-12.', true],
  ['#A-12,', 'order A‑12', true],
  ['#A-12', 'a kettle for 12', false],
  ['<ada.l+shop@example.org>.', 'I am ada.l+shop@example.org', true],
  ['ada@example.org', 'ada, at bob@example.org', false],
  ['1,000', '1 of 2000', false],
  ['12:30', '30 at 12', false],
  ['C#', 'a cat', false],
  ['???', 'what???', true],
  ['???', 'what', false],
])('takes the punctuation of %s as it is meant, in %s', (search, text, isFound) => {
  expect(matcher(search)(text)).toBe(isFound);
});

it('reads in batches, lets other work in between, and can stop and go on', async () => {
  const store = createMemoryStore();
  const desk = await startDesk(
    () => store,
    () => {},
    { agent: { conversation: false } },
  );
  await desk.say('needle', ...Array<string>(1200).fill('hay'));
  let turns = 0;
  const turnsAtRead: number[] = [];
  const reads = recordStatements(/request.* FROM runs/);
  beforeStatements(/request.* FROM runs/, () => {
    turnsAtRead.push(turns);
    setImmediate(() => turns++);
  });

  expect(await desk.engine.runs.list({ search: 'needle' })).toHaveLength(1);
  expect(turnsAtRead).toEqual([0, 1, 2]);
  expect(reads.map(({ rows }) => rows.length)).toEqual([500, 500, 201]);
  const first = await desk.engine.runs.search({ search: 'needle' }, 1000);
  const rest = await desk.engine.runs.search({ search: 'needle', after: first.stoppedAt!.id }, 1000);
  expect({ first: first.runs.length, rest: rest.runs.length, end: rest.stoppedAt }).toEqual({
    first: 0,
    rest: 1,
    end: undefined,
  });
});

import { createMemoryStore } from 'chatlane/engine';
import { expect, it, vi } from 'vitest';
import { agentThat, source, startRig } from '../support/rig.js';

// Released versions have stored these. If one changes, redeliveries run twice, and memories and approvals are lost.
it('derives the same ids and keys as ever', async () => {
  const store = createMemoryStore();
  const [add, record] = [vi.spyOn(store, 'add'), vi.spyOn(store, 'record')];
  const asking = agentThat((_, context) => source(context).approve({ body: 'May I?' }));
  const remembering = agentThat(() => {}, { name: 'other', conversation: true });
  const rig = await startRig(() => store, { agents: [asking, remembering], conversations: { authorize: () => true } });
  await rig.say({ id: '1' });

  expect({
    runs: add.mock.calls.map(([{ id, lane }]) => ({ id, lane })),
    journal: record.mock.calls.map(([, key]) => key),
    approvals: (await rig.engine.approvals.list()).map(({ id }) => id),
  }).toMatchInlineSnapshot(`
    {
      "approvals": [
        "ab4002a3994fb3e1d8e30cb3ba911ed3",
      ],
      "journal": [
        "sent:8fc4421a96ff0219b9becfed5420d1ef:1",
      ],
      "runs": [
        {
          "id": "8fc4421a96ff0219b9becfed5420d1ef",
          "lane": "1d0aa52a55e4b7b518a6deb928b70b1f",
        },
        {
          "id": "fb9348fe59085ce4c639f784e650015a",
          "lane": "edf177fcae5c432d2cf0cc17298bab23",
        },
      ],
    }
  `);
});

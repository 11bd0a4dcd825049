import type { Platform } from '../test/platforms/support/platform.js';
import { startStandIn } from '../test/platforms/support/stand-in.js';
import { median, print, ROUNDS } from './support/rounds.js';
import { startSide } from './support/side.js';
import { HARD_TEXTS, PROSE } from './support/texts.js';

const PLATFORMS = process.env.BENCH_PLATFORMS?.split(',') ?? [
  'slack',
  'telegram',
  'whatsapp',
  'discord',
  'github',
  'teams',
  'gchat',
];
/** How many texts are left after each heat. */
const HEATS = [40, 12, 5];

/** How long one Markdown reply can hold up the process. The worst of the hard texts are found in heats, and measured in rounds. */
export async function stalls() {
  for (const name of PLATFORMS) {
    const platform: Platform = (await import(`../test/platforms/rich/${name}.js`)).default.create().platform;
    const api = await startStandIn(platform, () => {});
    const side = startSide('stalls');
    await side.call('start', name, api.url);
    function stallOf(text: string, isStreamed: boolean): Promise<number> {
      api.calls.length = api.posts.length = 0;
      return side.call('longestStall', text, isStreamed);
    }

    await stallOf(PROSE, true);
    let finalists = Object.entries(HARD_TEXTS).map(([label, text]) => ({ label, text, ms: Infinity }));
    for (const kept of HEATS) {
      // A stream ends in the whole text, so this finds the worst of both.
      for (const one of finalists) one.ms = Math.min(one.ms, await stallOf(one.text, true));
      finalists = finalists.sort((a, b) => b.ms - a.ms).slice(0, kept);
    }

    for (const isStreamed of [false, true]) {
      const results = [];
      for (const { label, text } of finalists) {
        const rounds: { prose: number; hard: number }[] = [];
        while (rounds.length < ROUNDS) {
          rounds.push({ prose: await stallOf(PROSE, isStreamed), hard: await stallOf(text, isStreamed) });
        }
        const ratio = median(rounds.map(({ prose, hard }) => hard / prose));
        results.push({ label, ratio, ms: median(rounds.map(({ hard }) => hard)) });
      }
      const { label, ratio, ms } = results.sort((a, b) => b.ratio - a.ratio)[0]!;
      print(
        `${name}, ${isStreamed ? 'streamed' : 'whole'}: ${label} / prose`,
        `${ratio.toFixed(1)}×, ${ms.toFixed(0)} ms`,
      );
    }
    await side.call('stop');
    await side.kill();
    await api.close();
  }
}

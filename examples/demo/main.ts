import { runLive } from './live.js';
import { playStory } from './story.js';

try {
  await (process.env.TELEGRAM_BOT_TOKEN?.trim() ? runLive() : playStory());
} catch (error) {
  console.error(`\n${(error as Error).message}`);
  process.exitCode = 1;
}

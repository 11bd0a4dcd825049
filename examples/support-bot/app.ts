// Run it with `chatlane start`. docs/agents.md lists the environment variables.
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { splitText } from 'chatlane';
import { createSupportAgent } from './agent.js';
import { createBot } from './bot.js';
import { botSettings, modelSettings, readSettings } from './settings.js';
import { sampleOrders } from './shop.js';

const settings = readSettings(botSettings.and(modelSettings), process.env);
const provider = createOpenAICompatible({
  name: 'provider',
  baseURL: settings.MODEL_BASE_URL,
  apiKey: settings.MODEL_API_KEY,
});
const { app, channel } = createBot(createSupportAgent(provider(settings.MODEL_NAME), sampleOrders()), settings);
// A model can write more than one message holds.
channel.outbound.use(splitText());

export default app;

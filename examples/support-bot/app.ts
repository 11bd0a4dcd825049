// Run it with `chatlane start`. docs/agents.md lists the environment variables.
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { createSupportAgent } from './agent.js';
import { createSupportBot } from './bot.js';
import { botSettings, modelSettings, readSettings } from './settings.js';
import { sampleOrders } from './shop.js';

const settings = readSettings(botSettings.and(modelSettings), process.env);
const provider = createOpenAICompatible({
  name: 'provider',
  baseURL: settings.MODEL_BASE_URL,
  apiKey: settings.MODEL_API_KEY,
});

// Not every compatible server can stream tool calls, so this one is asked for whole answers.
const agent = { ...createSupportAgent(provider(settings.MODEL_NAME), sampleOrders()), reply: 'text' as const };

export default createSupportBot(agent, settings);

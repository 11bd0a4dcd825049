import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { defineAgent } from 'eve';

export default defineAgent({
  model: createOpenAICompatible({ name: 'stand-in', baseURL: process.env.MODEL_URL! })('model'),
  // Without this, eve asks Vercel's catalog for the model's size.
  modelContextWindowTokens: 128_000,
  defaultTools: process.env.DEFAULT_TOOLS !== 'false',
});

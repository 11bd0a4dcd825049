// Names that a sample in the docs may use without defining them.
declare const channel: import('chatlane').ChatChannel;
declare const state: import('chat').StateAdapter;
declare const bot: import('chatlane/bot').Bot;
declare const engine: import('chatlane/engine').Engine;
declare const adapters: import('chatlane/bot').BotOptions['adapters'];
declare const allowMessage: import('chatlane/bot').BotOptions['allowMessage'];
declare const model: Parameters<typeof import('ai').wrapLanguageModel>[0]['model'];
declare const tools: import('ai').ToolSet;
declare function isHarmful(text: string): Promise<boolean>;

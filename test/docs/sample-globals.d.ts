// Names that a sample in the docs may use without defining them.
declare const channel: import('chatlane').ChatChannel;
declare const state: import('chat').StateAdapter;
declare const bot: import('chatlane/bot').Bot;
declare const engine: import('chatlane/engine').Engine;

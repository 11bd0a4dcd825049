// Names that a sample in the docs may use without defining them.
declare const channel: import('chatlane').ChatChannel;
declare const state: import('chat').StateAdapter;

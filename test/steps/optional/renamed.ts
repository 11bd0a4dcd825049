// Stands in for "chatlane" under `vitest --mode renamed`: each opt-in step is wrapped in a function of another name.
import * as chatlane from '../../../src/index.js';

export * from '../../../src/index.js';

const renamed =
  (create) =>
  (...options) => {
    const step = create(...options);
    return function mine(ctx, next) {
      return step(ctx, next);
    };
  };

export const acceptAttachments = renamed(chatlane.acceptAttachments);
export const followThreads = renamed(chatlane.followThreads);
export const includeQuotes = renamed(chatlane.includeQuotes);
export const loadThread = renamed(chatlane.loadThread);
export const logger = renamed(chatlane.logger);
export const mergeBursts = renamed(chatlane.mergeBursts);
export const privateTools = renamed(chatlane.privateTools);
export const replyOnFailure = renamed(chatlane.replyOnFailure);
export const replyOnRefusal = renamed(chatlane.replyOnRefusal);
export const resetOnRequest = renamed(chatlane.resetOnRequest);
export const retryRateLimit = renamed(chatlane.retryRateLimit);
export const showProgress = renamed(chatlane.showProgress);
export const showTyping = renamed(chatlane.showTyping);
export const skipBots = renamed(chatlane.skipBots);
export const splitText = renamed(chatlane.splitText);
export const steer = renamed(chatlane.steer);
export const stopOnRequest = renamed(chatlane.stopOnRequest);
export const summarizeHistory = renamed(chatlane.summarizeHistory);
export const transcribeVoice = renamed(chatlane.transcribeVoice);

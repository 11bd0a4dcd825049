import type { Adapter } from 'chat';
import { CHAT_TEXT_MAX_CHARS } from '../core/constants.js';
import { InvalidAgentDefinitionError } from '../core/errors.js';
import { defuseEmoji, defuseMentions } from '../text/escapes.js';
import { autolink } from '../text/markdown/autolink.js';
import { commonMark, escapeMarkdown } from '../text/markdown/commonmark.js';
import { writeBlocks } from '../text/markdown/write.js';
import { withAnswer } from './adapter-error.js';
import { blocksOf, isPlain } from './draft.js';
import type { ChannelChat } from './patches.js';
import type { AdapterProfile, Buttons, Edits, Files } from './profile.js';
import { sdkSurrounding } from './quotes.js';
import { type Calls, SDK_METHODS, sdkCalls } from './sdk-calls.js';

/** A private member of a profile, for a platform on which one chat can have several tenants. */
interface SharedChats {
  /** Where a chat's tenants are in the Chat's state. */
  keyOf(threadId: string): string;
  /** The tenants to make a call as, in the order in which they are tried. */
  tenantsIn(stored: unknown[], threadId: string): string[];
  /** What is the same for a tenant in all of its chats. */
  idOf(tenant: string): string;
  /** Whether a call that one tenant was refused may work for the next. */
  isForAnother(error: unknown): boolean;
  /** Whether a token in the async context is the caller's own choice, and so may serve a chat with no tenant. */
  callerGaveToken(): boolean;
}

export type TenantMembers = Pick<AdapterProfile, 'tenantOf' | 'asTenant'> & { sharedChats?: SharedChats };

/** The Chat as an adapter with tenants has it. `rememberTenant` resolves to all that are stored for the chat. */
export type TenantChat = ChannelChat & { rememberTenant(threadId: string, tenant: string): Promise<unknown[]> };

/** A profile as the channel uses it: an ability is either absent or a function. */
export type Abilities = Omit<AdapterProfile, keyof Calls | 'markdown' | 'edits' | 'files' | 'buttons'> &
  Required<Pick<AdapterProfile, 'maxChars' | 'post' | 'readQuotes'>> &
  Partial<Pick<Calls, 'reactions' | 'typing' | 'history'>> & {
    markdown?: Exclude<AdapterProfile['markdown'], boolean>;
    edits?: Edits & Pick<Calls, 'edit' | 'remove'>;
    files?: Files & Pick<Calls, 'upload'>;
    buttons?: Buttons;
    /** The adapter itself gets CommonMark, also as a card's text. It writes that anew, which can lengthen it. */
    sdkMarkdown: boolean;
  };

export type ThreadCall = (threadId: string, ...rest: never[]) => Promise<unknown>;
type Caller = { call(threadId: string, work: () => Promise<unknown>): Promise<unknown> };

/** The members that are given replace ours, also inside `edits`, `files` and `buttons`. */
export function mergeProfiles(ours: AdapterProfile, given: AdapterProfile, adapter: Adapter): AdapterProfile {
  const base = given.markdown === true ? leavingMarkdown(ours, sdkCalls(adapter, true)) : ours;
  const merged = over(base, given);
  for (const key of ['edits', 'files', 'buttons'] as const) {
    if (base[key] && given[key]) Object.assign(merged, { [key]: over(base[key], given[key]) });
  }
  // Adapters cut what is above their platform's limit.
  return { ...merged, maxChars: Math.min(ours.maxChars ?? Infinity, given.maxChars ?? Infinity) };
}

function over<Members extends object>(ours: Members, given: Members): Members {
  return { ...ours, ...Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)) };
}

/** Our posts and edits know only their platform's own markup, so all but plain text has to go to the adapter. */
function leavingMarkdown(profile: AdapterProfile, sdk: Calls): AdapterProfile {
  const { post = sdk.post, edits } = profile;
  const edit = (edits && edits.edit) || sdk.edit;
  return {
    ...profile,
    post: (threadId, draft, key) => (isPlain(draft) ? post : sdk.post)(threadId, draft, key),
    edits: edits && {
      ...edits,
      edit: (threadId, id, draft) => (isPlain(draft) ? edit : sdk.edit)(threadId, id, draft),
    },
  };
}

/**
 * Gives each ability its function. One that the adapter has no method for is an error.
 * With `losesAnswers`, a failed call's error gets the status and headers of the platform's answer.
 * With `tenants`, each call is made as its chat's tenant.
 */
export function toAbilities(
  profile: AdapterProfile,
  adapter: Adapter,
  { declared, losesAnswers, tenants }: { declared: AdapterProfile; losesAnswers: boolean; tenants?: Caller },
): Abilities {
  const { maxChars = Infinity, markdown, escape = String, edits, files, buttons, readQuotes } = profile;
  const sdk = sdkCalls(adapter, markdown === true, escape);
  if (!profile.tenantOf !== !profile.asTenant) {
    throw new InvalidAgentDefinitionError(
      `The profile of adapter "${adapter.name}" has only one of "tenantOf" and "asTenant". Give it both: the first names a chat's tenant, and the second makes calls as that tenant.`,
    );
  }

  function call<Name extends keyof Calls>(name: Name, given: Calls[Name] | boolean | undefined) {
    const [member, method] = SDK_METHODS[name];
    if (!given) return undefined;
    if (given === true && typeof adapter[method] !== 'function') {
      throw new InvalidAgentDefinitionError(
        `The profile of adapter "${adapter.name}" has "${member}", but the adapter has no ${method}(). Give the profile a function for it.`,
      );
    }
    const found: ThreadCall = given === true ? sdk[name] : given;
    return asTenant(losesAnswers ? (...args) => withAnswer(() => found(...args)) : found) as Calls[Name];
  }
  const asTenant = (work: ThreadCall): ThreadCall =>
    tenants ? (threadId, ...rest) => tenants.call(threadId, () => work(threadId, ...rest)) : work;

  const edit = edits && call('edit', edits.edit ?? true);
  const remove = edits && call('remove', edits.remove ?? true);
  const dialect = commonMark((text) => escapeMarkdown(escape(text)));
  const isUnknown = Object.keys(profile).every((member) => member === 'maxChars');
  return {
    // On most platforms, `@` begins a ping.
    ...(isUnknown && { escape: (text: string) => defuseEmoji(defuseMentions(text)) }),
    ...profile,
    maxChars: maxChars === Infinity ? CHAT_TEXT_MAX_CHARS : maxChars,
    markdown: markdown === true ? (text) => writeBlocks(autolink(blocksOf(text)), dialect) : markdown || undefined,
    post: call('post', profile.post ?? true) as Calls['post'],
    edits: edits && edit && remove ? { ...edits, edit, remove } : undefined,
    files: files ? { ...files, upload: call('upload', files.upload ?? true) as Calls['upload'] } : undefined,
    buttons: buttons || undefined,
    sdkMarkdown: markdown === true && !declared.post,
    reactions: call('reactions', profile.reactions),
    typing: call('typing', profile.typing),
    clearTyping: profile.clearTyping && asTenant(profile.clearTyping),
    history: call('history', profile.history),
    readQuotes: readQuotes ?? sdkSurrounding,
  };
}

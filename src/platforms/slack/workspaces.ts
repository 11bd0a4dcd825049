import type { TenantChat, TenantMembers } from '../abilities.js';
import { wrap } from '../wrap.js';
import { isForAnotherWorkspace } from './errors.js';
import type { Context, Inside, Workspace } from './inside.js';

// An app for several workspaces has a token only during a webhook, and a thread id names no workspace.
// So a workspace is a tenant, written as JSON, and a shared channel has several.

/** The events whose workspace could not be read or stored. On a socket the adapter only logs that. */
export const failedEvents = new WeakSet<object>();

export function servesSeveralWorkspaces(adapter: Inside): boolean {
  return !adapter.defaultBotTokenProvider;
}

export function workspacesAsTenants(adapter: Inside): TenantMembers {
  const { requestContext } = adapter;
  return {
    tenantOf: () => toTenant(requestContext.getStore()),
    async asTenant(tenant, call) {
      const workspace = JSON.parse(tenant) as Workspace;
      const installed = await adapter.resolveTokenForTeam(workspace.installationId, workspace.isEnterpriseInstall);
      if (installed) return requestContext.run({ ...workspace, ...installed }, call);
      throw Object.assign(new Error("The channel's workspace has no installation."), { code: 'AUTH_FAILED' });
    },
    sharedChats: {
      keyOf: (threadId) => `slack:workspaces:${adapter.name}:${channelOf(threadId)}`,
      tenantsIn(stored, threadId) {
        const workspaces = workspacesIn(stored);
        const ofChannel = { contextChannel: channelOf(threadId), botUserIds: workspaces.map((one) => one.botUserId) };
        return workspaces.map((workspace) => JSON.stringify({ ...workspace, ...ofChannel }));
      },
      idOf: (tenant) => (JSON.parse(tenant) as Workspace).installationId,
      isForAnother: isForAnotherWorkspace,
      // Only the context of `withBotToken` does not say which kind of install it is.
      callerGaveToken: () => requestContext.getStore()?.isEnterpriseInstall === undefined,
    },
  };
}

/** Makes a channel known by what reaches no intake too, such as the bot's joining it or a command for the Chat. */
export function rememberChannels(adapter: Inside): void {
  async function remember(channel: unknown, context = adapter.requestContext.getStore()): Promise<void> {
    const tenant = toTenant(context);
    if (!context || !tenant || typeof channel !== 'string') return;
    const stored = await (adapter.chat as TenantChat).rememberTenant(`slack:${channel}:`, tenant);
    context.botUserIds = workspacesIn(stored).map(({ botUserId }) => botUserId);
  }

  wrap(adapter, 'resolveEventRequestContext', (resolve) => async (envelope) => {
    const { event = {} } = envelope;
    try {
      const context = await resolve(envelope);
      if (typeof context === 'object') await remember(event.channel ?? event.item?.channel, context);
      return context;
    } catch (error) {
      failedEvents.add(event);
      throw error;
    }
  });
  wrap(adapter, 'dispatchInteractivePayload', (dispatch) => async (click, options) => {
    await remember(click.channel?.id ?? click.container?.channel_id);
    return dispatch(click, options);
  });
  wrap(adapter, 'handleSlashCommand', (handle) => async (form, options) => {
    await remember(form.get('channel_id'));
    return handle(form, options);
  });
  wrap(adapter, 'openDM', (open) => async (userId: string) => {
    const threadId = await open(userId);
    await remember(channelOf(threadId));
    return threadId;
  });

  // Slack sends a shared channel's event for just one workspace, which may not be the one whose bot wrote it.
  wrap(adapter, 'isMessageFromSelf', (isSelf) => (event) => {
    const { botUserIds = [] } = adapter.requestContext.getStore() ?? {};
    return isSelf(event) || (event.user !== undefined && botUserIds.includes(event.user));
  });
}

function toTenant(context: Context | undefined): string | undefined {
  if (!context?.installationId) return undefined;
  // `withBotToken` does not say whether its id is an organization's.
  const { installationId, isEnterpriseInstall = installationId.startsWith('E'), teamId, contextTeamId } = context;
  return JSON.stringify({ installationId, isEnterpriseInstall, teamId, contextTeamId, botUserId: context.botUserId });
}

/** Each installation once, in the order first seen, so that a reply's edits come from the bot user that posted it. */
function workspacesIn(stored: unknown[]): Workspace[] {
  const byId = new Map<string, Workspace>();
  for (const entry of stored) {
    // Earlier releases stored objects, which no migration can reach in a state of the user's own.
    const workspace = (typeof entry === 'string' ? JSON.parse(entry) : entry) as Workspace;
    // A click says less of its workspace than a message does.
    byId.set(workspace.installationId, { ...byId.get(workspace.installationId), ...workspace });
  }
  return [...byId.values()];
}

function channelOf(threadId: string): string {
  return threadId.split(':')[1] ?? '';
}

import { InvalidAgentDefinitionError } from '../../core/errors.js';
import { wrap } from '../wrap.js';
import { ROTATION_ADVICE, readError } from './errors.js';
import type { Context, Envelope, Inside } from './inside.js';

/** In this time after an uninstall, nobody has installed the app again. */
const FRESH_MS = 10_000;

/** Looks after the tokens of an app for several workspaces, from each install to its uninstall. */
export function guardInstallations(adapter: Inside): void {
  wrap(adapter, 'initialize', (initialize) => async (chat) => {
    if (adapter.encryptionKey || adapter.installationProvider) return initialize(chat);
    throw new InvalidAgentDefinitionError(
      `Adapter "${adapter.name}" has no botToken, and would store each workspace's token as plain text. For one workspace, give it a botToken. For several, set SLACK_ENCRYPTION_KEY to the output of: openssl rand -base64 32`,
    );
  });
  // With a provider, an OAuth callback would still store a copy, which nothing reads.
  if (!adapter.encryptionKey) adapter.setInstallation = async () => {};

  // The adapter drops the refresh token, so the workspace would be answered for 12 hours only.
  wrap(adapter._client.oauth.v2, 'access', (exchange) => async (request) => {
    const answer = await exchange(request);
    if (!answer.refresh_token) return answer;
    throw new InvalidAgentDefinitionError(`Adapter "${adapter.name}" refused an installation. ${ROTATION_ADVICE}.`);
  });

  // Its own takes a failing store for a missing installation, and then acknowledges the event.
  adapter.resolveTokenForTeam = async (id, isEnterpriseInstall = false) => {
    const found = await (adapter.installationProvider ?? adapter).getInstallation(id, isEnterpriseInstall);
    return found ? { token: found.botToken, botUserId: found.botUserId } : null;
  };

  wrap(adapter, 'resolveEventRequestContext', (resolve) => async (envelope) => {
    const context = await resolve(envelope);
    if (typeof context === 'object' && (await revokes(envelope, context, adapter))) {
      await adapter.deleteInstallation(context.installationId as string);
    }
    return context;
  });
}

/** Whether an event ends the stored token. A late one may be about an earlier installation, so then Slack is asked. */
async function revokes({ event, event_time }: Envelope, { token }: Context, adapter: Inside) {
  if (event?.type !== 'app_uninstalled' && !(event?.type === 'tokens_revoked' && event.tokens?.bot?.length))
    return false;
  if (!event_time || Date.now() - event_time * 1000 < FRESH_MS) return true;
  try {
    await adapter._client.auth.test({ token });
    return false;
  } catch (error) {
    if (readError(error as Error).status === 401) return true;
    throw error;
  }
}

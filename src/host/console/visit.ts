import type { Context } from 'hono';
import type { Engine } from '../engine/engine.js';
import { type Notice, noticeText } from './notices.js';

/** Each has its own sign-in, so a proxy may pass on only one of them. */
export const ROOTS = ['/approvals', '/console'] as const;

/** What every page knows of the request. */
export interface Visit {
  root: (typeof ROOTS)[number];
  /** The page that is shown, or the one whose form was sent. */
  here: string;
  now: number;
  /** The names of the agents that this process runs. */
  agents: string[];
  signedIn: boolean;
  zone?: string;
  notice?: Notice;
}

export type Env = { Variables: { visit: Visit; form: Record<string, string | undefined> } };
export type Ctx = Context<Env>;

export function visitOf(c: Context, { clock, agents }: Engine): Visit {
  const { pathname, searchParams } = new URL(c.req.url);
  const notice = searchParams.get('notice') ?? undefined;
  for (const name of ['notice', 'retried', 'left', 'sent']) searchParams.delete(name);
  // A form posts to its page, or to one of these below it.
  const page = pathname.replace(/\/(retry|cancel|say|pause|resume|sign-in|sign-out)\/?$/, '');
  return {
    root: pathname.startsWith('/approvals') ? '/approvals' : '/console',
    here: link(page, Object.fromEntries(searchParams)),
    now: clock.now(),
    agents: agents.map(({ name }) => name),
    signedIn: false,
    notice: noticeText(notice) ? (notice as Notice) : undefined,
  };
}

/** A path with more parameters. Empty ones are left out. */
export function link(path: string, parameters: Record<string, string | number | undefined>): string {
  const url = new URL(path, 'http://console');
  for (const [name, value] of Object.entries(parameters)) {
    if (value) url.searchParams.set(name, `${value}`);
    else url.searchParams.delete(name);
  }
  return url.pathname + url.search;
}

/** Only what a form sends, which is also all that `csrf` checks. */
export async function readForm(c: Context): Promise<Env['Variables']['form']> {
  const isForm = c.req.header('content-type')?.toLowerCase().startsWith('application/x-www-form-urlencoded');
  return isForm ? Object.fromEntries(new URLSearchParams(await c.req.text())) : {};
}

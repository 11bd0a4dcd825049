import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { type Notice, noticeText } from './notices.js';
import { messagePage } from './pages/layout.js';
import { type Ctx, link } from './visit.js';

/**
 * Answers a form that did nothing. A browser is sent back to the form's page, which says why:
 * Back and Reload would stumble over a page that answered a POST. A script gets the status.
 */
export function refuse(c: Ctx, status: ContentfulStatusCode, notice: Notice, detail = noticeText(notice)) {
  const { visit } = c.var;
  if (c.req.header('accept')?.includes('text/html')) return c.redirect(link(visit.here, { notice }), 303);
  return c.html(messagePage(visit, 'Not done', detail, ['Go back', visit.here]), status);
}

export function missing(c: Ctx, text: string, back: string) {
  return c.html(messagePage(c.var.visit, 'Not found', text, ['Go to the list', back]), 404);
}

/** A request that is not served, with the cause that its page is told. */
export class Refusal extends Error {
  status = 400;
  retryAfterMs: number | undefined;

  static of(status: number, cause: string, retryAfterMs?: number): Refusal {
    return Object.assign(new Refusal(cause), { status, retryAfterMs });
  }

  toResponse(): Response {
    const { status, retryAfterMs } = this;
    const headers = retryAfterMs === undefined ? undefined : { 'retry-after': `${Math.ceil(retryAfterMs / 1000)}` };
    return new Response(this.message, { status, headers });
  }
}

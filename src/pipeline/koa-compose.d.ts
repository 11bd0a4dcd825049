// The published types of koa-compose pull in all of Koa's.
declare module 'koa-compose' {
  export default function compose<C>(
    steps: ((ctx: C, next: () => Promise<void>) => unknown)[],
  ): (ctx: C, next?: (ctx: C) => unknown) => Promise<void>;
}

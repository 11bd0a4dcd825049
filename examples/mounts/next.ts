import type { ChatChannel } from 'chatlane';

// In app/channels/chat/[adapter]/route.ts: export const { GET, POST } = nextRoute(started);
export function nextRoute(started: Promise<ChatChannel>) {
  async function handle(request: Request, { params }: { params: Promise<{ adapter: string }> }) {
    const [channel, { adapter }] = await Promise.all([started, params]);
    return channel.in!({ request, subpath: adapter });
  }
  return { GET: handle, POST: handle };
}

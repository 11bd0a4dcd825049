import { overlay } from '../overlay.js';

// Web streams and Requests are slow to make: they would add a fifth to the processor time of a whole reply.

type Body = Buffer<ArrayBuffer>;

const utf8 = new TextDecoder();

/** Reads a webhook's body, and no further than the limit. */
export async function readBody(
  request: Request,
  limitBytes: number,
  framed = false,
): Promise<Body | 'too large' | 'already read' | 'broken'> {
  if (request.bodyUsed) return 'already read';
  const declared = Number(request.headers.get('content-length'));
  if (declared > limitBytes) return 'too large';
  if (declared > 0 && framed) return request.arrayBuffer().then(Buffer.from<ArrayBuffer>, () => 'broken');
  if (request.body?.locked) return 'already read';

  const reader = request.body?.getReader();
  const chunks: Uint8Array[] = [];
  let size = 0;
  try {
    for (let read = await reader?.read(); read && !read.done; read = await reader?.read()) {
      size += read.value.byteLength;
      if (size > limitBytes) {
        reader?.cancel().catch(() => {});
        return 'too large';
      }
      chunks.push(read.value);
    }
  } catch {
    return 'broken';
  }
  // A Request made from a Node stream that a parser has drained looks unused, and empty.
  if (size === 0 && (declared > 0 || request.headers.has('transfer-encoding'))) return 'already read';
  return Buffer.concat(chunks);
}

/** A request like one that was read, to be read again. With `lazy`, the real one is made on demand. */
export function replay({ url, headers }: Request, body: Body, lazy = false): Request {
  const create = () => new Request(url, { method: 'POST', headers, body });
  if (!lazy) return create();
  const quick = {
    method: 'POST',
    headers,
    text: async () => utf8.decode(body),
    json: async (): Promise<unknown> => JSON.parse(utf8.decode(body)),
    arrayBuffer: async () => new Uint8Array(body).buffer,
  };
  let full: Request | undefined;
  return new Proxy(quick as Request, {
    get: (_, key) => Reflect.get(key in quick ? quick : (full ??= overlay(create(), {})), key),
  });
}

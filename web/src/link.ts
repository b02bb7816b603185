// A view as a link. It is all in the fragment, which a browser sends to no server.

/** The most bytes that a link may unpack to. */
const LIMIT = 1 << 20;

export interface Linked {
  name: string;
  text: string;
  frame: number;
}

export async function linkTo({ name, text, frame }: Linked): Promise<string> {
  const packed = new Blob([text]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  const scene = base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return new URL(
    `#${new URLSearchParams({ name, frame: String(frame), scene }).toString()}`,
    location.href,
  ).href;
}

/** The view in a fragment, if it names one. It throws if that is cut short or changed. */
export async function readLink(fragment: string): Promise<Linked | null> {
  const parts = new URLSearchParams(fragment.slice(1));
  if (!parts.has("scene") && !parts.has("name")) return null;
  const base64 = (parts.get("scene") ?? "").replaceAll("-", "+").replaceAll("_", "/");
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  let length = 0;
  const limited = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, stream) {
      if ((length += chunk.length) > LIMIT) throw new Error("it is too long");
      stream.enqueue(chunk);
    },
  });
  const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const text = await new Response(unpacked.pipeThrough(limited)).text();
  return { name: parts.get("name") ?? "scene", text, frame: Number(parts.get("frame")) || 1 };
}

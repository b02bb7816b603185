// Encodes a scene as a shareable link, and decodes one.
//
// The link is `#name=…&frame=…&scene=…`, where `scene` is the TOML text, deflated and then in
// base64url. All of it is in the URL's fragment, which a browser sends to no server.

/** The most bytes that a link may inflate to, as a guard against a decompression bomb. */
const MAX_SCENE_BYTES = 1 << 20;

export interface LinkedScene {
  name: string;
  text: string;
  /** The frame to show if the scene is animated, counted from 1. */
  frame: number;
}

export async function linkTo({ name, text, frame }: LinkedScene): Promise<string> {
  const deflated = new Blob([text]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(deflated).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  const scene = base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return new URL(
    `#${new URLSearchParams({ name, frame: String(frame), scene }).toString()}`,
    location.href,
  ).href;
}

/**
 * Decodes a fragment, with its "#". Returns null if it holds no scene, and throws if it is corrupt.
 */
export async function readLink(fragment: string): Promise<LinkedScene | null> {
  const parts = new URLSearchParams(fragment.slice(1));
  if (!parts.has("scene") && !parts.has("name")) return null;
  const base64 = (parts.get("scene") ?? "").replaceAll("-", "+").replaceAll("_", "/");
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  let length = 0;
  const limited = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, stream) {
      if ((length += chunk.length) > MAX_SCENE_BYTES) throw new Error("it is too long");
      stream.enqueue(chunk);
    },
  });
  const inflated = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const text = await new Response(inflated.pipeThrough(limited)).text();
  return { name: parts.get("name") ?? "scene", text, frame: Number(parts.get("frame")) || 1 };
}

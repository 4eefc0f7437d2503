/** The bytes of a piece of the page, which is deflated and then in base64. */
export function inflate(piece: string): Promise<ArrayBuffer> {
  const text = atob(piece);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index += 1) bytes[index] = text.charCodeAt(index);
  return new Response(new Response(bytes).body?.pipeThrough(new DecompressionStream('deflate-raw'))).arrayBuffer();
}

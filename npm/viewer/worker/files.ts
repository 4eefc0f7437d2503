// Files as the core takes them: by name, in chunks, without waiting.

declare const FileReaderSync: new () => { readAsArrayBuffer(blob: Blob): ArrayBuffer };

const CHUNK_BYTES = 4 << 20;

/** A file that the reader chose, or the pieces of one that the page holds. */
export type Content = Blob | ArrayBuffer[];

export class Files {
  #contents: Map<string, Content>;
  #report: (fraction: number) => void;

  constructor(contents: Map<string, Content>, report: (fraction: number) => void) {
    this.#contents = contents;
    this.#report = report;
  }

  names() {
    return [...this.#contents.keys()];
  }

  size(name: string) {
    const content = this.#contents.get(name) ?? [];
    return content instanceof Blob ? content.size : content.reduce((sum, piece) => sum + piece.byteLength, 0);
  }

  read(name: string, offset: number) {
    const content = this.#contents.get(name);
    if (!content) throw new Error(`${name} is missing`);
    const size = this.size(name);
    if (size > CHUNK_BYTES) this.#report(offset / size);
    if (content instanceof Blob) {
      return new Uint8Array(new FileReaderSync().readAsArrayBuffer(content.slice(offset, offset + CHUNK_BYTES)));
    }
    for (const piece of content) {
      if (offset < piece.byteLength) return new Uint8Array(piece, offset);
      offset -= piece.byteLength;
    }
    return new Uint8Array();
  }
}

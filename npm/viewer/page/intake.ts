// Where files come from: the page itself, a drop, or a chooser.
import type { Engine } from './engine';

export type Given = Map<string, Blob>;

const MAX_DROPPED_FILES = 100_000;

/** Hands the worker the files that `agentkit view` put into the page, and returns their names. */
export async function sendEmbedded(engine: Engine, onProgress: (fraction: number) => void) {
  if (document.readyState === 'loading') await new Promise((resolve) => addEventListener('DOMContentLoaded', resolve));
  const pieces = [...document.querySelectorAll<HTMLElement>('script[data-file]')];
  const names = new Set<string>();
  for (const [index, piece] of pieces.entries()) {
    const name = decodeURIComponent(piece.dataset.file ?? '');
    names.add(name);
    await engine.addPiece(name, piece.textContent ?? '');
    piece.remove();
    onProgress(index / pieces.length);
  }
  return [...names];
}

export function chosen(files: FileList | null): Given {
  return new Map([...(files ?? [])].map((file) => [file.webkitRelativePath || file.name, file]));
}

/** Folders too. Call it before the event is over. */
export async function dropped({ items, files }: DataTransfer): Promise<Given> {
  const entries = [...items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (!entries.some((entry) => entry.isDirectory)) return chosen(files);
  // On a page that was opened from disk, Chromium reads a folder only by its handle. Other browsers have no handles.
  const handles = [...items].flatMap((item: ItemWithHandle) => item.getAsFileSystemHandle?.() ?? []);
  const walks = handles.length > 0 ? (await Promise.all(handles)).map((handle) => byHandle(handle, handle.name)) : entries.map(byEntry);
  const given: Given = new Map();
  for (const walk of walks) {
    for await (const [name, file] of walk) {
      if (given.set(name, file).size > MAX_DROPPED_FILES) throw new Error(`it holds more than ${MAX_DROPPED_FILES} files`);
    }
  }
  return given;
}

type ItemWithHandle = DataTransferItem & { getAsFileSystemHandle?: () => Promise<FileSystemHandle> };
type Walk = AsyncGenerator<[string, Blob]>;

async function* byHandle(handle: FileSystemHandle, path: string): Walk {
  if (handle instanceof FileSystemFileHandle) yield [path, await handle.getFile()];
  if (!(handle instanceof FileSystemDirectoryHandle)) return;
  for await (const [name, inner] of handle.entries()) yield* byHandle(inner, `${path}/${name}`);
}

async function* byEntry(entry: FileSystemEntry): Walk {
  if (entry.isFile) yield [entry.fullPath.slice(1), await new Promise<File>((...settle) => (entry as FileSystemFileEntry).file(...settle))];
  if (!entry.isDirectory) return;
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const next = () => new Promise<FileSystemEntry[]>((...settle) => reader.readEntries(...settle));
  for (let batch = await next(); batch.length > 0; batch = await next()) {
    for (const inner of batch) yield* byEntry(inner);
  }
}

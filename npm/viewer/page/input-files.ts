// Where files come from: the page itself, a drop, or a chooser.
import type { Engine } from './engine';

/** Files by their names, or by their paths if they came in a folder. */
export type InputFiles = Map<string, Blob>;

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

/** The files of an `<input type="file">`. */
export function filesFromChooser(files: FileList | null): InputFiles {
  return new Map([...(files ?? [])].map((file) => [file.webkitRelativePath || file.name, file]));
}

/** The files and the folders of a drop. Call it before the event is over. */
export async function filesFromDrop({ items, files }: DataTransfer): Promise<InputFiles> {
  const entries = [...items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (!entries.some((entry) => entry.isDirectory)) return filesFromChooser(files);
  // On a page that was opened from disk, Chromium reads a folder only by its handle. Other browsers have no handles.
  const handles = [...items].flatMap((item: ItemWithHandle) => item.getAsFileSystemHandle?.() ?? []);
  const walks =
    handles.length > 0
      ? (await Promise.all(handles)).map((handle) => walkHandle(handle, handle.name))
      : entries.map(walkEntry);
  const given: InputFiles = new Map();
  for (const walk of walks) {
    for await (const [name, file] of walk) {
      given.set(name, file);
      if (given.size > MAX_DROPPED_FILES) throw new Error(`it holds more than ${MAX_DROPPED_FILES} files`);
    }
  }
  return given;
}

type ItemWithHandle = DataTransferItem & { getAsFileSystemHandle?: () => Promise<FileSystemHandle> };
type Walk = AsyncGenerator<[string, Blob]>;

async function* walkHandle(handle: FileSystemHandle, path: string): Walk {
  if (handle instanceof FileSystemFileHandle) yield [path, await handle.getFile()];
  if (!(handle instanceof FileSystemDirectoryHandle)) return;
  for await (const [name, inner] of handle.entries()) yield* walkHandle(inner, `${path}/${name}`);
}

async function* walkEntry(entry: FileSystemEntry): Walk {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    yield [entry.fullPath.slice(1), file];
  }
  if (!entry.isDirectory) return;
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const next = () => new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
  for (let batch = await next(); batch.length > 0; batch = await next()) {
    for (const inner of batch) yield* walkEntry(inner);
  }
}

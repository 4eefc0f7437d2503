// The worker: it holds the core and all that is large, so that the page never waits.
import { expose } from 'comlink';
import type { CallRow, CallFilter, View } from '../generated/models';
import { inflate } from '../inflate';
import { type Content, Files } from './files';
import { layout } from './layout';
import { LongText } from './text';

/** Makes an instance of the core. The builder puts this function in front of the script. */
declare const instantiate: typeof import('../../dist/library.js');

type Core = ReturnType<typeof instantiate>;

/** A log or an attachment by its name, or a call's output by the call's index. */
export type TextKey = string | number;

const MAX_SIGNERS_BYTES = 1 << 20;

let compiled: WebAssembly.Module;
let core: Core;
let viewer: InstanceType<Core['Viewer']> | undefined;
let contents = new Map<string, Content>();
let signers: Uint8Array | undefined;
let lastText: { key: TextKey; text: LongText } | undefined;
let report: (fraction: number) => void;

function opened() {
  if (!viewer) throw new Error('nothing is open');
  return viewer;
}

function text(key: TextKey) {
  if (lastText?.key !== key) {
    const content = typeof key === 'number' ? opened().output(key) : opened().text(key);
    lastText = { key, text: new LongText(content) };
  }
  return lastText.text;
}

const api = {
  async start(module: string, onProgress: typeof report) {
    report = onProgress;
    compiled = await WebAssembly.compile(await inflate(module));
    core = instantiate(compiled);
  },

  async addPiece(name: string, piece: string) {
    const bytes = await inflate(piece).catch(() => {
      throw new Error(`this page's copy of ${name} is damaged or cut short`);
    });
    const known = contents.get(name);
    contents.set(name, [...(Array.isArray(known) ? known : []), bytes]);
  },

  replaceFiles(files: Map<string, Blob>) {
    contents = files;
  },

  /** Takes `file` as the reader's list of signers, or throws. */
  async trust(file: Blob) {
    if (file.size === 0 || file.size > MAX_SIGNERS_BYTES)
      throw new Error('it is empty, or too large for an allowed_signers file');
    const bytes = new Uint8Array(await file.arrayBuffer());
    core.Viewer.checkSigners(bytes);
    signers = bytes;
  },

  check(): View {
    viewer?.free();
    viewer = undefined;
    lastText = undefined;
    try {
      viewer = new core.Viewer(new Files(contents, report), signers);
      return JSON.parse(viewer.view());
    } catch (thrown) {
      if (!(thrown instanceof WebAssembly.RuntimeError)) throw thrown;
      // A trap leaves the instance's memory unfit for the next file.
      core = instantiate(compiled);
      viewer = undefined;
      throw new Error('the viewer ran out of memory or met a bug');
    }
  },

  openTrace(name: string): View {
    lastText = undefined;
    return JSON.parse(opened().openTrace(name));
  },

  findCalls: (filter: CallFilter) =>
    opened().findCalls(JSON.stringify({ ...filter, text: filter.text.toWellFormed() })),
  calls: (indexes: number[]): (CallRow | null)[] => indexes.map((index) => JSON.parse(opened().call(index))),

  lineCount: (key: TextKey) => text(key).length,
  lines: (key: TextKey, from: number, to: number) => text(key).slice(from, to),
  search: (key: TextKey, query: string) => text(key).search(query),

  file(name: string) {
    const content = contents.get(name) ?? [];
    return content instanceof Blob ? content : new Blob(content);
  },

  layout,
};

export type Api = typeof api;

expose(api);

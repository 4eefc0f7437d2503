// The page: a bar, and whatever is open.
import { type ComponentChildren, render } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Body } from '../generated/models';
import { type Engine, EngineContext } from './engine';
import { type Given, chosen, dropped } from './intake';
import { LedgerTabs } from './ledger';
import { Empty, Guard, Icon, Pill } from './parts';
import { usePlace } from './place';
import { useSession } from './session';
import { Summary } from './summary';
import { TraceTabs } from './trace';
import { VerificationTabs } from './verification';

function App() {
  const { state, progress, complaint, open, trust } = useSession();
  const isDragging = useDrop((transfer) => open(dropped(transfer)));
  const shown = state.is === 'open' ? state : undefined;
  useEffect(() => { document.title = shown ? `${shown.view.verdict.label} · agentkit` : 'agentkit viewer'; }, [shown]);
  return (
    <div class={isDragging ? 'app dragging' : 'app'}>
      <header class="top">
        <span class="brand"><Icon name="shield" />agentkit</span>
        {shown && <span class="hint roomy">{shown.view.kind}</span>}
        <span class="grow standing">{shown && <Pill badge={shown.view.verdict} />}</span>
        {shown?.view.kind === 'Proof' && <button aria-label="Save the proof" onClick={() => save(shown.box.engine, shown.name)}><Icon name="save" /><span class="roomy">Save the proof</span></button>}
        {shown && <Chooser label="Open a file" onChosen={open}><Icon name="open" /><span class="roomy">Open</span></Chooser>}
        <button class="square" aria-label="Switch between light and dark" onClick={switchTheme}><Icon name="theme" /></button>
      </header>
      <main aria-busy={state.is === 'working'}>
        {state.is === 'working' && <div class="welcome" role="status"><p>Checking…</p><progress value={progress} /></div>}
        {(state.is === 'empty' || state.is === 'refused') && <Welcome refusal={state.is === 'refused' ? state.message : undefined} onChosen={open} />}
        {shown && (
          <EngineContext.Provider value={shown.box}>
            <Guard>
              <Summary view={shown.view}>{shown.view.takesSigners && <Chooser label="Choose a signers file" onChosen={trust}><Icon name="shield" />Choose a signers file</Chooser>}</Summary>
              {complaint && <p class="refusal" role="alert">{complaint}</p>}
              <Contents body={shown.view.body} />
            </Guard>
          </EngineContext.Provider>
        )}
      </main>
    </div>
  );
}

function Contents({ body }: { body: Body | null }) {
  const place = usePlace();
  switch (body?.type) {
    case 'verification': return <VerificationTabs body={body} place={place} />;
    case 'trace': return <TraceTabs body={body} place={place} />;
    case 'ledger': return <LedgerTabs body={body} place={place} />;
    default: return <Empty>Nothing in it is shown, because nothing in it can be believed. Ask for the original.</Empty>;
  }
}

function Welcome({ refusal, onChosen }: { refusal?: string; onChosen: (files: Given) => void }) {
  return (
    <div class="welcome">
      {refusal && <p class="refusal" role="alert"><strong>That cannot be opened.</strong> {refusal}</p>}
      <div class="dropzone">
        <Icon name="shield" />
        <h1>See what a coding agent really did</h1>
        <p>Drop a proof, a trace or an Evidence Package here, or the folder of a run or a ledger.</p>
        <div class="chips">
          <Chooser label="Choose a file" isPrimary onChosen={onChosen}>Choose a file</Chooser>
          <Chooser label="Choose a folder" isFolder onChosen={onChosen}>Choose a folder</Chooser>
        </div>
      </div>
      <p class="hint">Every digest, signature and gate is recomputed in this page. Nothing is uploaded.</p>
    </div>
  );
}

interface ChooserProps { label: string; isFolder?: boolean; isPrimary?: boolean; onChosen: (files: Given) => void; children: ComponentChildren }

function Chooser({ label, isFolder, isPrimary, onChosen, children }: ChooserProps) {
  const input = useRef<HTMLInputElement>(null);
  function take({ currentTarget }: { currentTarget: HTMLInputElement }) {
    onChosen(chosen(currentTarget.files));
    currentTarget.value = '';
  }
  return (
    <>
      <button class={isPrimary ? 'primary' : undefined} aria-label={label} onClick={() => input.current?.click()}>{children}</button>
      <input ref={input} type="file" hidden multiple onChange={take} {...(isFolder && { webkitdirectory: true })} />
    </>
  );
}

/** Whether files are being dragged over the page. */
function useDrop(onDrop: (transfer: DataTransfer) => void) {
  const [isDragging, setDragging] = useState(false);
  useEffect(() => {
    for (const type of ['dragover', 'dragleave', 'drop'] as const) {
      addEventListener(type, (event) => {
        if (!event.dataTransfer?.types.includes('Files')) return;
        event.preventDefault();
        setDragging(type === 'dragover');
        if (type === 'drop') onDrop(event.dataTransfer);
      });
    }
  }, []);
  return isDragging;
}

async function save(engine: Engine, name: string) {
  const href = URL.createObjectURL(await engine.file(name));
  Object.assign(document.createElement('a'), { href, download: name.endsWith('.zip') ? name : 'proof.zip' }).click();
}

function switchTheme() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  style.colorScheme = isDark ? 'light' : 'dark';
}

render(<App />, document.getElementById('app') ?? document.body);

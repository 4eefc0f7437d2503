// The page: a bar, and whatever is open.
import { render } from 'preact';
import { useEffect } from 'preact/hooks';
import type { Body } from '../generated/models';
import { EngineContext } from './engine';
import { type InputFiles, filesFromDrop } from './input-files';
import { LedgerTabs } from './ledger';
import { FileChooser, Welcome, useDrop } from './choosers';
import { Empty, ErrorBoundary, Icon, Pill } from './widgets';
import { usePlace } from './place';
import { type OpenedFiles, useSession } from './session';
import { Summary } from './summary';
import { TraceTabs } from './trace';
import { VerificationTabs } from './verification';

function App() {
  const { state, progress, signersError, open, trust } = useSession();
  const isDragging = useDrop((transfer) => open(filesFromDrop(transfer)));
  const shown = state.is === 'open' ? state : undefined;
  useEffect(() => {
    document.title = shown ? `${shown.view.verdict.label} · agentkit` : 'agentkit viewer';
  }, [shown]);
  return (
    <div class={isDragging ? 'app dragging' : 'app'}>
      <TopBar shown={shown} onChosen={open} />
      <main aria-busy={state.is === 'working'}>
        {state.is === 'working' && (
          <div class="welcome" role="status">
            <p>Checking…</p>
            <progress value={progress} />
          </div>
        )}
        {state.is === 'empty' && <Welcome onChosen={open} />}
        {state.is === 'refused' && <Welcome refusal={state.message} onChosen={open} />}
        {shown && <OpenedView opened={shown} signersError={signersError} onSigners={trust} />}
      </main>
    </div>
  );
}

function TopBar({ shown, onChosen }: { shown?: OpenedFiles; onChosen: (files: InputFiles) => void }) {
  return (
    <header class="top">
      <span class="brand">
        <Icon name="shield" />
        agentkit
      </span>
      {shown && <span class="hint roomy">{shown.view.kind}</span>}
      <span class="grow top-verdict">{shown && <Pill badge={shown.view.verdict} />}</span>
      {shown?.view.kind === 'Proof' && (
        <button aria-label="Save the proof" onClick={() => save(shown)}>
          <Icon name="save" />
          <span class="roomy">Save the proof</span>
        </button>
      )}
      {shown && (
        <FileChooser label="Open a file" onChosen={onChosen}>
          <Icon name="open" />
          <span class="roomy">Open</span>
        </FileChooser>
      )}
      <button class="square" aria-label="Switch between light and dark" onClick={switchTheme}>
        <Icon name="theme" />
      </button>
    </header>
  );
}

function OpenedView({
  opened: { view, box },
  signersError,
  onSigners,
}: {
  opened: OpenedFiles;
  signersError?: string;
  onSigners: (files: InputFiles) => void;
}) {
  return (
    <EngineContext.Provider value={box}>
      <ErrorBoundary>
        <Summary view={view}>
          {view.takesSigners && (
            <FileChooser label="Choose a signers file" onChosen={onSigners}>
              <Icon name="shield" />
              Choose a signers file
            </FileChooser>
          )}
        </Summary>
        {signersError && (
          <p class="refusal" role="alert">
            {signersError}
          </p>
        )}
        <Contents body={view.body} />
      </ErrorBoundary>
    </EngineContext.Provider>
  );
}

function Contents({ body }: { body: Body | null }) {
  const place = usePlace();
  switch (body?.type) {
    case 'verification':
      return <VerificationTabs body={body} place={place} />;
    case 'trace':
      return <TraceTabs body={body} place={place} />;
    case 'ledger':
      return <LedgerTabs body={body} place={place} />;
    default:
      return <Empty>Nothing in it is shown, because nothing in it can be believed. Ask for the original.</Empty>;
  }
}

async function save({ box, name }: OpenedFiles) {
  const href = URL.createObjectURL(await box.engine.file(name));
  Object.assign(document.createElement('a'), { href, download: name.endsWith('.zip') ? name : 'proof.zip' }).click();
}

function switchTheme() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  style.colorScheme = isDark ? 'light' : 'dark';
}

render(<App />, document.getElementById('app') ?? document.body);

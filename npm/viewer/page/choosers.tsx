// The ways in which a reader hands over files.
import type { ComponentChildren } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { type InputFiles, filesFromChooser } from './input-files';
import { Icon } from './widgets';

export function Welcome({ refusal, onChosen }: { refusal?: string; onChosen: (files: InputFiles) => void }) {
  return (
    <div class="welcome">
      {refusal && (
        <p class="refusal" role="alert">
          <strong>That cannot be opened.</strong> {refusal}
        </p>
      )}
      <div class="dropzone">
        <Icon name="shield" />
        <h1>See what a coding agent really did</h1>
        <p>Drop a proof, a trace or an Evidence Package here, or the folder of a run or a ledger.</p>
        <div class="chips">
          <FileChooser label="Choose a file" isPrimary onChosen={onChosen}>
            Choose a file
          </FileChooser>
          <FileChooser label="Choose a folder" isFolder onChosen={onChosen}>
            Choose a folder
          </FileChooser>
        </div>
      </div>
      <p class="hint">Every digest, signature and gate is recomputed in this page. Nothing is uploaded.</p>
    </div>
  );
}

interface FileChooserProps {
  label: string;
  isFolder?: boolean;
  isPrimary?: boolean;
  onChosen: (files: InputFiles) => void;
  children: ComponentChildren;
}

export function FileChooser({ label, isFolder, isPrimary, onChosen, children }: FileChooserProps) {
  const input = useRef<HTMLInputElement>(null);
  function take({ currentTarget }: { currentTarget: HTMLInputElement }) {
    onChosen(filesFromChooser(currentTarget.files));
    currentTarget.value = '';
  }
  return (
    <>
      <button class={isPrimary ? 'primary' : undefined} aria-label={label} onClick={() => input.current?.click()}>
        {children}
      </button>
      <input ref={input} type="file" hidden multiple onChange={take} {...(isFolder && { webkitdirectory: true })} />
    </>
  );
}

/** Whether files are being dragged over the page. */
export function useDrop(onDrop: (transfer: DataTransfer) => void) {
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

// The button and the dialog that choose where locations open.
import { useContext, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { EDITORS, isFilePath, NO_EDITOR, templateOf } from '../base/editor-urls';
import { EditorContext } from './editor';
import { shown } from './names';
import { EditorIcon } from './parts/editor-link';

const OTHER = 'other';
const OPTIONS = [
  ...EDITORS,
  { name: OTHER, title: 'Another address' },
  { name: NO_EDITOR, title: 'No links' },
];

interface FieldProps {
  readonly label: string;
  readonly value: string;
  readonly onChange: (value: string) => void;
  readonly isValid: boolean;
  readonly hint: string;
}

function Field({ label, value, onChange, isValid, hint }: FieldProps) {
  return (
    <label>
      {label}
      <input
        type="text"
        defaultValue={value}
        spellcheck={false}
        aria-invalid={!isValid}
        onInput={({ currentTarget }) => onChange(currentTarget.value.trim())}
      />
      <small class={isValid ? 'muted' : 'problem'}>{hint}</small>
    </label>
  );
}

function Fields({ cwd }: { cwd: string | undefined }) {
  const { choice, choose, root, setRoot } = useContext(EditorContext)!;
  const [chosen, setChosen] = useState(OPTIONS.some(({ name }) => name === choice) ? choice : OTHER);
  const pick = (name: string) => {
    setChosen(name);
    choose(name === OTHER ? (templateOf(choice) ?? EDITORS[0].template) : name);
  };
  return (
    <>
      <label>
        Editor
        <select onChange={({ currentTarget }) => pick(currentTarget.value)}>
          {OPTIONS.map(({ name, title }) => (
            <option value={name} selected={name === chosen}>
              {title}
            </option>
          ))}
        </select>
      </label>
      {chosen === OTHER && (
        <Field
          label="Address"
          value={choice}
          onChange={choose}
          isValid={templateOf(choice) !== undefined}
          hint="It needs a scheme and {path}. It may hold {line} and {column}."
        />
      )}
      {cwd && (
        <Field
          key="root"
          label="Your copy of the program’s folder"
          value={root}
          onChange={setRoot}
          isValid={root === '' || isFilePath(root)}
          hint={`Give a whole path, if your files are not in ${shown(cwd)}.`}
        />
      )}
    </>
  );
}

export function EditorSettings({ cwd }: { cwd: string | undefined }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const [isOpen, setOpen] = useState(false);
  useLayoutEffect(() => {
    if (isOpen) dialog.current!.showModal();
  }, [isOpen]);
  return (
    <>
      <button
        class="choose-editor"
        aria-label="Choose your editor"
        title="Choose your editor"
        onClick={() => setOpen(true)}
      >
        <EditorIcon />
      </button>
      {isOpen && (
        <dialog class="card" ref={dialog} aria-label="Your editor" onClose={() => setOpen(false)}>
          <h3>Open locations in your editor</h3>
          <Fields cwd={cwd} />
          <div class="toolbar spread">
            <p class="muted">Only this browser keeps these.</p>
            <button onClick={() => dialog.current!.close()}>Done</button>
          </div>
        </dialog>
      )}
    </>
  );
}

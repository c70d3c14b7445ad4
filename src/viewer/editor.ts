// The reader's editor, and the address that opens a position in it. The browser keeps the choice. The page's file and
// its address never hold it, since both get shared.
import { createContext } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import {
  EDITORS,
  editorUrl,
  type FilePosition,
  isFilePath,
  isOnNetworkShare,
  templateOf,
} from '../base/editor-urls';
import { portablePath } from '../base/paths';

export interface Editor {
  /** An editor's name, or a template of an address. Anything else gives no links. */
  readonly choice: string;
  readonly choose: (choice: string) => void;
  /** The reader's copy of the folder that the program ran in. Empty for that folder itself. */
  readonly root: string;
  readonly setRoot: (root: string) => void;
  /** Undefined if the position is in no file. */
  readonly urlOf: (position: FilePosition) => string | undefined;
}

export const EditorContext = createContext<Editor | undefined>(undefined);

/** A browser may refuse storage to a file or an attachment. A value then lasts until the page is closed. */
function useStored(key: string, usual: string): [string, (value: string) => void] {
  const [value, setValue] = useState(() => {
    try {
      return localStorage.getItem(key) ?? usual;
    } catch {
      return usual;
    }
  });
  const store = (next: string) => {
    setValue(next);
    try {
      localStorage.setItem(key, next);
    } catch {
      // As above.
    }
  };
  return [value, store];
}

function localPath(file: string, cwd: string | undefined, root: string): string | undefined {
  if (!isFilePath(file)) return undefined;
  const inside = portablePath(cwd, file);
  if (isFilePath(root) && !isFilePath(inside)) return `${root.replace(/[\\/]+$/, '')}/${inside}`;
  return isOnNetworkShare(file) ? undefined : file;
}

export function useEditor(cwd: string | undefined): Editor {
  const [choice, choose] = useStored('profiler.editor', EDITORS[0].name);
  const [root, setRoot] = useStored(`profiler.root:${cwd ?? ''}`, '');
  return useMemo(() => {
    const template = templateOf(choice);
    const urlOf = (position: FilePosition) => {
      const file = localPath(position.file, cwd, root);
      return template && file && editorUrl(template, { ...position, file });
    };
    return { choice, choose, root, setRoot, urlOf };
  }, [choice, root]);
}

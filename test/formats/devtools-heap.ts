// Reads a .heapprofile with the model of DevTools' Memory panel.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runInNewContext } from 'node:vm';
import { build } from 'esbuild';
import { projectRoot } from '../support/paths';
import { canUse } from '../support/tools';

const devTools = join(projectRoot, '.cache/devtools/node_modules/chrome-devtools-frontend');

export const hasDevTools = () => canUse('Chromium DevTools in .cache/devtools', existsSync(devTools));

interface HeapNode {
  readonly functionName: string;
  readonly lineNumber: number;
  readonly columnNumber: number;
  readonly total: number;
  readonly children: HeapNode[];
}

/** The panel's file needs a browser, so only its two classes of the model are compiled. */
export async function readInDevTools(json: string): Promise<HeapNode> {
  const panel = readFileSync(join(devTools, 'front_end/panels/profiler/HeapProfileView.ts'), 'utf8');
  const classes = panel.match(/^export class SamplingHeapProfile(?:Node|Model) [^]*?^}/gm)!;
  const contents = `
    import * as ProfileTreeModel from './front_end/models/cpu_profile/ProfileTreeModel.ts';
    const CPUProfile = { ProfileTreeModel };
    ${classes.join('\n')}
    globalThis.root = new SamplingHeapProfileModel(JSON.parse(globalThis.json)).root;`;
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: devTools, loader: 'ts' },
    bundle: true,
    write: false,
    target: 'node20',
    logLevel: 'error',
  });
  return runInNewContext(`${outputFiles[0].text};root`, { json }) as HeapNode;
}

// Two rewrites of a joined file that a program waits for. Neither changes what the code does.
import { readFileSync, writeFileSync } from 'node:fs';
import { parse } from '@babel/parser';

/** The functions that plain sampling runs as it starts. A name too many or too few only costs a little time. */
const RUN_AT_START = new Set(JSON.parse(readFileSync(new URL('run-at-start.json', import.meta.url), 'utf8')));

/**
 * V8 skims each function as it loads a file, and parses it again at its first call. A function in parentheses is
 * compiled at once instead. These move to the top, since a declaration can be called from anywhere in its file.
 */
function compileAtOnce(code) {
  let [moved, rest, done] = ['', '', 0];
  for (const { type, id, start, end } of parse(code).program.body) {
    if (type !== 'FunctionDeclaration' || !RUN_AT_START.has(id.name)) continue;
    moved += `var ${id.name}=(${code.slice(start, end)});\n`;
    rest += `${code.slice(done, start)};`;
    done = end;
  }
  return moved + rest + code.slice(done);
}

/** esbuild repeats a `require` for each module that imports it. Node takes a while over each, so one is left. */
function requireOnce(code, builtins) {
  const call = new RegExp(String.raw`\brequire\(\s*"node:(${builtins.join('|')})"\)`, 'g');
  const variables = builtins.map((builtin) => `node_${builtin}=require("node:${builtin}")`);
  return `var ${variables.join(',')};\n${code.replace(call, 'node_$1')}`;
}

/** `builtins` are those of Node's modules that the file always loads. */
export function quickenStart(path, builtins) {
  writeFileSync(path, `"use strict";${requireOnce(compileAtOnce(readFileSync(path, 'utf8')), builtins)}`);
}

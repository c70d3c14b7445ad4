// Inferred call sites against exact ones, on real packages. Nothing is sampled, so no outcome is down to chance: the
// exact calls come from stack traces, which are taken at fixed points of fixed work.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FunctionKind } from '../../src/profile/records';
import { KnownScripts } from '../../src/sources/calls/known-scripts';
import { callsReaching } from '../../src/sources/calls/reaching';
import { ScriptCode } from '../../src/sources/calls/script-code';
import { runNode, succeeded } from '../support/children';
import { tempFolder } from '../support/folders';
import { projectRoot } from '../support/paths';

/** A file, and the offset at which a frame stood in it. */
type Place = [string, number];

const PROGRAM = `
const load = require('node:module').createRequire(${JSON.stringify(join(projectRoot, 'package.json'))});
const text = require('node:fs').readFileSync(load.resolve('fastify/lib/reply.js'), 'utf8');
const [linter, typescript] = [new (load('eslint').Linter)(), load('typescript')];
const pairs = new Set();
let [calls, isTracing] = [0, false];
function trace() {
  isTracing = true;
  const [holder, { prepareStackTrace, stackTraceLimit }] = [{}, Error];
  Object.assign(Error, { prepareStackTrace: (_, frames) => frames, stackTraceLimit: 40 });
  Error.captureStackTrace(holder);
  // V8's profiler gives a builtin no frame.
  const frames = holder.stack.filter((frame) => frame.getLineNumber() !== null);
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  const places = frames.map((frame) => [frame.getFileName(), frame.getPosition()]);
  for (let depth = 1; depth < places.length; depth++) {
    const pair = [places[depth], places[depth - 1]];
    if (pair.every(([file]) => file?.includes('node_modules'))) pairs.add(JSON.stringify(pair));
  }
  isTracing = false;
}
for (const [type, name] of [[Array, 'push'], [Map, 'get'], [String, 'slice']]) {
  const builtin = type.prototype[name];
  type.prototype[name] = function (...given) {
    if (!isTracing && ++calls % 101 === 0) trace();
    return builtin.apply(this, given);
  };
}
linter.verify(text, { rules: { 'no-unused-vars': 2, 'no-shadow': 2 } });
typescript.transpileModule(text, {});
isTracing = true;
console.log('[' + [...pairs].join() + ']');
`;

test('no inferred site is wrong in ESLint and TypeScript', async () => {
  const { stdout } = await succeeded(runNode([join(tempFolder({ 'app.cjs': PROGRAM }), 'app.cjs')]));
  const pairs = JSON.parse(stdout) as [Place, Place][];
  const known = new KnownScripts(Infinity);
  const scripts = new Map(
    [...new Set(pairs.flat().map(([file]) => file))].map((file) => [
      file,
      new ScriptCode(readFileSync(file, 'utf8'), file, known),
    ]),
  );
  const functionAt = ([file, offset]: Place) => {
    const script = scripts.get(file)!;
    return { script, code: script.functionAround([offset, offset + 1])! };
  };
  const inferred = pairs.flatMap(([call, under]) => {
    const [caller, source] = [functionAt(call), functionAt(under)];
    if (source.code.kind === 'field') return [];
    const callee = { kind: FunctionKind.javascript, name: source.code.name, file: under[0], source };
    const { calls, verdict } = callsReaching(caller.script, caller.code, callee);
    return verdict === 'open' ? [] : { call, callee: callee.name, offset: calls[0].offset };
  });
  expect(inferred.filter(({ call, offset }) => offset !== call[1])).toEqual([]);
  expect(inferred.length).toBeGreaterThan(Math.max(200, pairs.length / 4));
});

test("the script that scores them finds none wrong in a native engine's saved profile", async () => {
  const files = ['scripts/check-inference.mjs', 'test/golden/fixtures/before.prof'];
  const { stdout } = await succeeded(runNode([...files.map((file) => join(projectRoot, file)), '--json']));
  const [{ inferred, faults }] = JSON.parse(stdout) as { inferred: number; faults: string[] }[];
  expect(faults).toEqual([]);
  expect(inferred).toBeGreaterThan(0);
});

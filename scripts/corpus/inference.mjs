// Scores inferred call sites against the native engine's exact ones.
import { join } from 'node:path';
import { require, root } from '../lib/project.mjs';

const from = (path) => require(join(root, 'dist', path));
const { loadProfileData } = from('formats/load.js');
const { profileDataOf } = from('formats/read/merger.js');
const { openBytes } = from('formats/read/files.js');
const { FunctionKind, Precision } = from('profile/records.js');
const { fileHeader } = from('wire/file-header.js');
const { StreamWriter } = from('wire/stream-writer.js');
const { V8Stacks } = from('wire/v8-stacks.js');

/** A sample's frames as V8's profiler would see them, outermost first: JavaScript that is on the stack. */
function framesOf({ stacks, frames, functions }, stack) {
  const found = [];
  for (let row = stack; row >= 0; row = stacks.parent[row]) {
    const frame = stacks.frame[row];
    const { kind, line } = functions[frames.function[frame]];
    if (frames.awaiting[frame] || kind >= FunctionKind.omitted) break;
    if (kind === FunctionKind.javascript && line !== null) found.push(frame);
  }
  return found.reverse();
}

const stacksOf = (data) =>
  data.streams
    .flatMap(({ samples }) => [...samples.stack].map((stack) => framesOf(data, stack)))
    .filter((one) => one.length > 0);

/** The same samples with only their functions, read as the inspector engine's would be. */
function withoutCalls(data) {
  const texts = new Map(data.sites.map((site) => [site.file, site]));
  const writer = new StreamWriter(
    JSON.stringify({ ...data.streams[0], samples: undefined, engine: 'inspector' }, (key, value) =>
      key === '' || typeof value !== 'object' ? value : undefined,
    ),
  );
  const nodes = [{ id: 0, children: [], byFunction: new Map() }];
  const leaves = stacksOf(data).map((frames) =>
    frames.reduce((parent, frame) => {
      const fn = data.frames.function[frame];
      if (!parent.byFunction.has(fn)) {
        const { name, file: url, line, column } = data.functions[fn];
        const node = {
          id: nodes.length,
          name,
          url,
          line,
          column,
          scriptId: url,
          children: [],
          lineHits: [],
          byFunction: new Map(),
        };
        parent.byFunction.set(fn, node);
        parent.children.push(nodes.push(node) - 1);
      }
      return parent.byFunction.get(fn);
    }, nodes[0]),
  );
  const scripts = new Map();
  for (const { url } of nodes.slice(1)) {
    if (scripts.has(url)) continue;
    scripts.set(url, writer.script({ name: url }));
    const text = url.startsWith('node:') ? null : texts.get(url)?.fileText();
    if (text) writer.source(scripts.get(url), text);
  }
  const leafOf = new V8Stacks(writer, ({ url }) => scripts.get(url)).leavesOf(nodes);
  leaves.forEach(({ id }, timeMicros) => writer.sample({ ...leafOf(id), timeMicros }));
  writer.end(leaves.length);
  return profileDataOf(openBytes(Buffer.concat([fileHeader(), writer.flush()]), 'the copy'));
}

const placeOf = ({ file, line, column }) => `${file}:${line}:${column}`;

/** Each frame that has another under it, and whose source a profile holds. */
function* callsIn(data, stacks) {
  for (const [sample, frames] of stacks.entries()) {
    for (let depth = 0; depth < frames.length - 1; depth++) {
      const [caller, callee] = [depth, depth + 1].map(
        (at) => data.functions[data.frames.function[frames[at]]],
      );
      if (caller.file.startsWith('node:')) continue;
      const site = data.sites[data.frames.site[frames[depth]]];
      const precision = data.frames.precision[frames[depth]];
      yield { sample, depth, site, precision, callee, pair: `${placeOf(caller)} ${placeOf(callee)}` };
    }
  }
}

/** `truthOf` gives the exact sites that a call may have had, or nothing if they are not known. */
function tally(data, truthOf) {
  const score = { calls: 0, inferred: 0, listed: 0, wrong: 0, sites: new Set(), faults: new Map() };
  for (const call of callsIn(data, stacksOf(data))) {
    const truth = truthOf(call);
    if (!truth?.length) continue;
    const isTrue = (place) => truth.some((site) => placeOf(site) === placeOf(place));
    score.calls++;
    if (call.precision !== Precision.inferred) {
      score.listed += Number(call.site?.inference?.candidates.some(isTrue) ?? false);
      continue;
    }
    score.inferred++;
    score.sites.add(call.site);
    if (isTrue(call.site)) continue;
    score.wrong++;
    const fault = `${placeOf(call.site)} ${call.site.text()} for ${call.callee.name}, not ${truth[0].line}:${truth[0].column} ${truth[0].text()}`;
    score.faults.set(fault, (score.faults.get(fault) ?? 0) + 1);
  }
  return { ...score, sites: score.sites.size };
}

/** Takes the calls out of a native recording, infers them again, and compares each frame of each sample. */
export function scoreOnSameSamples(nativeFile) {
  const exact = loadProfileData([nativeFile]);
  const stacks = stacksOf(exact);
  return tally(withoutCalls(exact), ({ sample, depth }) => {
    const frame = stacks[sample][depth];
    return exact.frames.precision[frame] === Precision.exact ? [exact.sites[exact.frames.site[frame]]] : [];
  });
}

/** Compares a recording by V8's profiler with the sites at which a native one saw the same caller and callee. */
export function scoreOnOtherRun(nativeFile, file) {
  const exact = loadProfileData([nativeFile]);
  const seen = new Map();
  for (const { pair, site } of callsIn(exact, stacksOf(exact)))
    if (site) seen.set(pair, (seen.get(pair) ?? new Set()).add(site));
  // Each `require` runs once, so two runs sample different ones.
  return tally(loadProfileData([file]), ({ pair, callee }) =>
    callee.name === 'require' ? [] : [...(seen.get(pair) ?? [])],
  );
}

import { RecordType } from '../profile/records';
import { ScriptSaver } from '../sampling/fallback/script-saver';
import { compiledScript } from '../sampling/fallback/scripts';
import { ByteWriter } from '../wire/byte-writer';
import type { StreamWriter } from '../wire/stream-writer';
import type { Counts, Coverage } from './coverage';
import { ownModuleUrls } from './own-packages';
import { parameterListOf } from './parameter-list';

/** Yields a chunk for each script, so that the text of a large program is not all held at once. */
export function* countChunks(
  writer: StreamWriter,
  coverage: Coverage,
  counts: Counts,
  sources: boolean,
): Generator<Uint8Array> {
  const body = new ByteWriter();
  const saver = new ScriptSaver(writer, sources, true);
  const own = ownModuleUrls();
  for (const [scriptId, functions] of counts.scripts) {
    const compiled = coverage.script(scriptId);
    if (own.has(compiled.url)) continue;
    const script = saver.save(
      compiled.url,
      compiledScript(compiled, () => compiled.text),
    );
    for (const fn of functions.values()) {
      const start = { offset: parameterListOf(compiled.text, fn) };
      body.uint(
        writer.function({ name: saver.functionName(fn.name), script, start, end: { offset: fn.end } }),
      );
      body.uint(Number.isNaN(fn.calls) ? 0 : 1 + fn.calls);
    }
    writer.copy(RecordType.counts, body.take());
    yield writer.flush();
  }
}

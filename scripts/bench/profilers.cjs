// Each profiler at 1,000 Hz. `load` gives `start`, which gives `stop`, which gives `save(path)`.
const fs = require('node:fs');
const { join } = require('node:path');
const { gzipSync } = require('node:zlib');

const peer = (name) => require(require.resolve(name, { paths: [process.env.BENCH_FOLDER] }));
const loadFloor = () => require(join(process.env.BENCH_FOLDER, `floor-${process.versions.modules}.node`));
const saveJson = (profile) => (path) => fs.writeFileSync(path, JSON.stringify(profile));

function datadog(lineNumbers) {
  const { time } = peer('@datadog/pprof');
  return () => {
    time.start({ intervalMicros: 1000, durationMillis: 600_000, lineNumbers });
    return () => {
      const profile = time.stop();
      return (path) => fs.writeFileSync(path, gzipSync(profile.encode()));
    };
  };
}

function ours(options, root = join(__dirname, '../..')) {
  const { startSampling } = require(root);
  // The package loads its engine on first use, and the peers load theirs on import.
  require(join(root, 'dist/modes/sampler.js'));
  require(join(root, 'dist/sampling/native-engine.js'));
  require(join(root, 'dist/sampling/addon.js')).loadAddon();
  return () => {
    const sampler = startSampling({ sources: process.env.BENCH_SOURCES !== '0', ...options });
    return () => {
      const profile = sampler.stop();
      return (path) => profile.save(path);
    };
  };
}

const PROFILERS = {
  none: () => () => () => () => {},
  floor() {
    const floor = loadFloor();
    return () => (floor.start(), () => (floor.stop(), () => {}));
  },
  ours: () => ours({}),
  baseline: () => ours({}, process.env.BENCH_BASELINE),
  // What --cpu-prof does, at a moment of our choosing.
  'cpu-prof'() {
    const session = new (require('node:inspector').Session)();
    session.connect();
    session.post('Profiler.enable');
    return () => {
      session.post('Profiler.start');
      return () => {
        let profile;
        session.post('Profiler.stop', (_, result) => (profile = result.profile));
        return saveJson(profile);
      };
    };
  },
  datadog: () => datadog(false),
  'datadog-lines': () => datadog(true),
  'v8-profiler-next'() {
    const profiler = peer('v8-profiler-next');
    profiler.setGenerateType(1);
    return () => {
      profiler.startProfiling('bench', true);
      return () => saveJson(profiler.stopProfiling('bench'));
    };
  },
  // These three sample allocations, each at its own default gap.
  'ours-memory': () => ours({ memory: true }),
  'heap-prof'() {
    const session = new (require('node:inspector').Session)();
    session.connect();
    return () => {
      session.post('HeapProfiler.startSampling', { samplingInterval: 512 * 1024 });
      return () => {
        let profile;
        session.post('HeapProfiler.stopSampling', (_, result) => (profile = result.profile));
        return saveJson(profile);
      };
    };
  },
  'datadog-heap'() {
    const { heap } = peer('@datadog/pprof');
    return () => {
      heap.start(512 * 1024, 64);
      return () => {
        const profile = heap.profile();
        heap.stop();
        return (path) => fs.writeFileSync(path, gzipSync(profile.encode()));
      };
    };
  },
};

/** Both at once, started in this order. Each saves to the path with its name added. */
function both(...names) {
  const starts = names.map((name) => PROFILERS[name]());
  return () => {
    const stops = starts.map((start) => start());
    return () => {
      const saves = stops.map((stop) => stop());
      return (path) => saves.forEach((save, index) => save(`${path}.${names[index]}`));
    };
  };
}

module.exports = { both, loadFloor, peer, PROFILERS };

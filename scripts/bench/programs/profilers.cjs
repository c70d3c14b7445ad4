// Each profiler through its own API, at 1,000 Hz. Loading it gives `start`, which gives `stop`, which gives `save(path)`.
const fs = require('node:fs');
const { join } = require('node:path');
const { gzipSync } = require('node:zlib');

const peer = (name) => require(require.resolve(name, { paths: [process.env.BENCH_FOLDER] }));
const loadFloor = () => require(join(process.env.BENCH_FOLDER, 'floor.node'));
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

const PROFILERS = {
  plain: () => () => () => () => {},
  // Only ours has its loading counted as a part of its start.
  ours: () => () => {
    const sampler = require('../../..').startSampling();
    return () => {
      const profile = sampler.stop();
      return (path) => profile.save(path);
    };
  },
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
  // It samples only allocations, at the gap and depth that Datadog's own agent uses.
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

module.exports = { loadFloor, peer, PROFILERS };

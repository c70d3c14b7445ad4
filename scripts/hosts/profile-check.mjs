// A run with no difference proves nothing unless the program was really sampled.
import { execFile } from 'node:child_process';
import { basename } from 'node:path';
import { promisify } from 'node:util';
import { PATIENCE_MILLIS } from './child.mjs';

async function read(trial, host, command, ...flags) {
  const args = [trial.profiler.cli, command, host.profiles, '--json', ...flags];
  const options = { env: {}, maxBuffer: Infinity, timeout: PATIENCE_MILLIS };
  const { stdout } = await promisify(execFile)(trial.node, args, options).catch((error) => {
    throw new Error(`\`profiler ${command}\` failed: ${error.stderr || error.message}`, { cause: error });
  });
  return JSON.parse(stdout);
}

/**
 * Returns the program's own call site as `file:line:column`, or throws what is wrong with the profile. The host
 * expects a call that matches `call`, in a file whose path holds `file`, and in as many `processes`. If it is a
 * service, it names a `route` that `--track http` must have timed. If it is a test runner, it names a `test`
 * that a whole run must have timed.
 */
export async function checkProfile(trial, host) {
  const { file, call = /^checksum\(/, processes = 1, route, test } = host.expected;
  if (host.attach && host.attach.status !== 0) {
    throw new Error(`\`profiler attach\` ended with ${host.attach.status}: ${host.attach.stderr}`);
  }
  const split = processes > 1 ? ['--split', 'process'] : [];
  // With no focus, the report would parse all of the program's packages.
  const report = await read(trial, host, 'report', '--focus', file, ...split);
  if (report.engine !== 'native') throw new Error(`the engine was ${report.engine}`);
  const sites = (report.groups ?? [report]).flatMap(
    (group) => group.sites.find((site) => site.file?.includes(file) && call.test(site.text)) ?? [],
  );
  if (sites.length < processes) {
    throw new Error(`${sites.length} of ${processes} processes have a site in ${file} that matches ${call}`);
  }
  if (trial.mode.samplesMemory) {
    const { samples } = await read(trial, host, 'report', '--metric', 'allocated', '--top', '1');
    if (!(samples > 0)) throw new Error('no allocation was sampled');
  }
  if (trial.mode.tracksRequests && route) {
    const { names } = await read(trial, host, 'calls');
    if (!names.some(({ name, count }) => name === route && count > 0)) {
      throw new Error(`no request was timed as ${route}: the names are ${names.map(({ name }) => name)}`);
    }
  }
  if (trial.mode.timesTests && test) {
    const { tests = [] } = await read(trial, host, 'report', '--by', 'test', '--top', '5');
    if (!tests.some(({ name, outcome }) => name === test && outcome === 'passed')) {
      throw new Error(`the test "${test}" was not timed: the tests are ${tests.map(({ name }) => name)}`);
    }
  }
  return `${basename(sites[0].file)}:${sites[0].line}:${sites[0].column}`;
}

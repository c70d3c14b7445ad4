// Real programs that rotate and push, and the process that uploads for them.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, readlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { getPriority } from 'node:os';
import { basename, join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { faults } from '../../scripts/lib/pyroscope-stand-in.mjs';
import { loadProfileData } from '../../src/formats/load';
import { outlineOf } from '../../src/formats/read/rotated-file';
import { isAlive } from '../../src/push/processes';
import { launch, proc, temporaryFolderIn, uploaderOf } from '../push/services';
import { folderFor, localTotals, profilesIn, serve, until, writePart } from '../push/support';
import { runCli, runNode, succeeded } from '../support/children';
import { indexPath, platformHasAddon, registerPath } from '../support/paths';
import { PORTABLE } from '../support/tags';
import { canRun } from '../support/tools';

describe.skipIf(!platformHasAddon).concurrent('the uploader', () => {
  test('serves a whole run, unsampled, and lets out no secret and no source', async (context) => {
    const script = [
      faults.status(503),
      faults.storeAndReset,
      undefined,
      faults.pyroscope('unavailable', 'hunter2'),
    ];
    const pyroscope = await serve(context, ({ index }) => script[index]);
    const program = `
      const { Worker, isMainThread } = require('node:worker_threads');
      const { withLabels } = require(${JSON.stringify(indexPath)});
      if (!isMainThread || process.argv[2]) for (let times = 0; times < 20; times++) work();
      else (async () => {
        fs.writeFileSync('run.txt', require('node:child_process').execSync('printenv PROFILER_INTERNAL_RUN'));
        new Worker(__filename);
        require('node:child_process').execFileSync(process.execPath, [__filename, 'child']);
        const made = eval('() => work("SOURCE_TEXT")');
        const loaded = await import('data:text/javascript,export default (f) => f("SOURCE_TEXT")');
        live(() => withLabels({ 'http.route': '/a' }, () => {
          loaded.default(made);
          /^(a+)+SOURCE_TEXT$/.test('a'.repeat(21) + '!'.repeat(20));
        }));
      })();`;
    const env = {
      PROFILER_PUSH_TENANT: 'team-secret',
      PROFILER_PUSH_LABELS: 'region=eu',
      NODE_OPTIONS: '--no-warnings',
    };
    const host = await launch(context, pyroscope.url.replace('//', '//ann:hunter2@'), program, env);
    await until(() => pyroscope.server.requests > script.length + 1);
    const exposed = [
      proc(host.uploader, 'cmdline'),
      proc(host.uploader, 'environ'),
      readFileSync(join(host.cwd, 'run.txt'), 'utf8'),
    ];
    expect(exposed[1]).not.toContain('NODE_OPTIONS');
    expect(getPriority(host.uploader)).toBeGreaterThanOrEqual(10);
    const descriptors = (pid: number) => [0, 1, 2].map((fd) => readlinkSync(`/proc/${pid}/fd/${fd}`));
    expect(descriptors(host.uploader).filter((one) => descriptors(host.pid).includes(one))).toEqual([]);
    host.letGo();
    const { code, stderr } = await host.ended;
    await host.uploaded();

    expect([code, pyroscope.server.violations]).toEqual([0, []]);
    expect(stderr).toContain(`Each is also pushed to ${pyroscope.url}.`);
    expect(pyroscope.totals()).toEqual(localTotals(host.folder));
    const threads = new Set(pyroscope.samples().map(({ labels }) => `${labels.pid} ${labels.thread}`));
    expect(threads.size).toBe(3);
    expect(loadProfileData([host.folder]).streams.map(({ pid }) => pid)).not.toContain(host.uploader);
    const labelled = pyroscope.samples().filter(({ labels }) => labels.http_route === '/a');
    expect(labelled[0].labels).toMatchObject({ service_name: 'shop', region: 'eu' });
    for (const name of [/\[data URL\]/, /\[eval/, /\[regexp\]/, /^work app\.js:3:\d+$/m]) {
      expect(labelled.flatMap(({ stack }) => stack).join('\n')).toMatch(name);
    }
    expect(pyroscope.seen[0].headers).toMatchObject({
      authorization: `Basic ${btoa('ann:hunter2')}`,
      'x-scope-orgid': 'team-secret',
    });
    const files = readdirSync(host.folder, { recursive: true, withFileTypes: true }).filter((entry) =>
      entry.isFile(),
    );
    const onDisk = files
      .map(({ parentPath, name }) => name + readFileSync(join(parentPath, name), 'latin1'))
      .join();
    const onWire = pyroscope.seen.map(({ url, body }) => url + gunzipSync(body).toString()).join();
    for (const secret of ['hunter2', btoa('ann:hunter2'), 'team-secret']) {
      expect([...exposed, stderr, onDisk, onWire].map((text) => text.includes(secret))).not.toContain(true);
    }
    expect([onDisk.includes('SOURCE_TEXT'), onWire.includes('SOURCE_TEXT')]).toEqual([true, false]);
  });

  test.for<[string, NodeJS.Signals, (host: { pid: number; uploader: number }) => number[]]>([
    ['SIGKILL', 'SIGKILL', ({ pid }) => [pid]],
    ['Ctrl+C', 'SIGINT', ({ pid }) => [-pid]],
    ['a supervisor ends every process', 'SIGTERM', ({ pid, uploader }) => [uploader, pid]],
  ])('sends the last file after %s', async ([, signal, targets], context) => {
    const { url, totals } = await serve(context);
    const host = await launch(context, url, 'live()', { PROFILER_ROTATE: '10m' });
    await until(() =>
      profilesIn(host.folder).some((name) =>
        readFileSync(join(host.folder, name), 'latin1').includes('function work'),
      ),
    );
    await until(() => existsSync(join(host.folder, '.push')));
    for (const target of targets(host)) process.kill(target, signal);
    await host.uploaded();
    expect(totals().wall).toBeGreaterThan(0);
    expect(totals()).toEqual(localTotals(host.folder));
  });

  test('under `profiler run`, the service is named after the program', PORTABLE, async (context) => {
    const { url, samples } = await serve(context);
    const cwd = folderFor(context, { 'job.js': 'for (const end = Date.now() + 100; Date.now() < end; );' });
    expect((await runCli(['run', '--push', url, 'job.js'], { cwd, env: { TMPDIR: cwd } })).code).toBe(0);
    await until(() => samples().length > 0);
    expect(new Set(samples().map(({ labels }) => labels.service_name))).toEqual(new Set(['job']));
  });

  test('stays for a child that outlives the root', async (context) => {
    const { url, totals, samples } = await serve(context);
    const program = `
      if (process.argv[2]) live();
      else require('node:child_process').spawn(process.execPath, [__filename, 'child'], { stdio: 'inherit' });`;
    const host = await launch(context, url, program);
    host.process.kill('SIGKILL');
    await until(() => profilesIn(host.folder).some((name) => name.endsWith('-6.prof')));
    expect(isAlive(host.uploader)).toBe(true);
    host.letGo();
    await host.uploaded();
    expect(samples().some(({ labels }) => labels.pid !== String(host.pid))).toBe(true);
    expect(totals()).toEqual(localTotals(host.folder));
  });

  test(
    'an exit waits no longer than it may for a frozen uploader, and the next run sends what was left',
    PORTABLE,
    async (context) => {
      let [isHanging, open] = [true, 0];
      const hang = {
        answer: (response: NodeJS.EventEmitter) => void (open++, response.on('close', () => open--)),
      };
      const { url, totals, samples, server } = await serve(context, () => (isHanging ? hang : undefined));
      const first = await launch(context, url, 'live()', {
        PROFILER_PUSH_LABELS: 'version=1',
        PROFILER_PUSH_WAIT: '',
      });
      await until(() => open > 0);
      // Frozen, it can neither time out nor exit, so a host that waited without a limit would never end.
      process.kill(first.uploader, 'SIGSTOP');
      first.letGo();
      const { code, stderr } = await first.ended.finally(() => process.kill(first.uploader, 'SIGCONT'));
      expect([code, open, totals().wall]).toEqual([0, 1, 0]);
      expect(stderr).toContain(
        `did not finish in the 5 s that an exit may wait. Unsent files are kept in ${first.folder}.`,
      );
      await first.uploaded();
      expect((await runCli(['push', first.folder, '--status'])).stdout).toContain(') left at exit');

      isHanging = false;
      const stranger = writePart(first.folder, { run: 'one that does not push' });
      const second = await launch(context, url, 'live()', {
        PROFILER_OUTPUT: first.folder,
        PROFILER_PUSH_LABELS: 'version=2',
      });
      second.letGo();
      await second.uploaded();
      expect(totals().wall).toBe(localTotals(first.folder).wall - localTotals(stranger).wall);
      expect(new Set(samples().map(({ labels }) => `${labels.pid} ${labels.version}`))).toEqual(
        new Set([`${first.pid} 1`, `${second.pid} 2`]),
      );
      expect(server.repeats).toBe(0);
    },
  );

  test(
    'an absent server is reported once, and the next run sends what a killed one left',
    PORTABLE,
    async (context) => {
      let isAway = true;
      const { url, samples } = await serve(context, () => (isAway ? faults.reset : undefined));
      const first = await launch(context, url, 'live()', { PROFILER_OUTPUT: '' });
      await until(() => first.stderr().includes('Cannot push'));
      first.process.kill('SIGKILL');
      const folder = temporaryFolderIn(first.cwd);
      expect((await first.ended).stderr.replace(/\d+ files?/, 'FILES').split('\n')).toEqual([
        `profiler: Pushing a profile to ${url} every 1 s. Files wait in ${folder} until they are sent.`,
        `profiler: Cannot push to ${url}: the request failed with ECONNRESET. It is tried again, with FILES waiting in ${folder}.`,
        '',
      ]);
      await first.uploaded();
      const kept = localTotals(folder);
      expect(kept.wall).toBeGreaterThan(0);

      isAway = false;
      // The file that the kill cut off is left alone until it has been silent for a while.
      for (const name of profilesIn(folder)) utimesSync(join(folder, name), 0, Date.now() / 1000 - 60);
      const env = { PROFILER_PUSH_URL: url, PROFILER_PUSH_WAIT: '90s', TMPDIR: join(first.cwd, 'tmp') };
      await succeeded(runNode(['-r', registerPath, '-e', '0'], { cwd: first.cwd, env }));
      const ofFirst = samples().filter(({ labels }) => labels.pid === String(first.pid));
      expect(ofFirst.reduce((sum, { count }) => sum + count, 0)).toBe(kept.wall);
      expect(profilesIn(temporaryFolderIn(first.cwd))).toEqual([]);
    },
  );

  test('is started again when it is killed, and sends nothing twice', PORTABLE, async (context) => {
    const { url, totals, server } = await serve(context, ({ index }) =>
      index === 1 ? faults.hang : undefined,
    );
    const host = await launch(context, url);
    await until(() => server.requests === 2);
    process.kill(host.uploader, 'SIGKILL');
    await until(() => server.requests > 2);
    const second = uploaderOf(host.pid);
    host.letGo();
    await host.uploaded(second);
    expect((await host.ended).stderr).toContain('ended (SIGKILL). It starts again in 1 s.');
    expect([totals(), server.repeats]).toEqual([localTotals(host.folder), 0]);
  });

  test(
    'after stop(), a killed one is started again, and says what it cannot send',
    PORTABLE,
    async (context) => {
      const { url, server } = await serve(context, ({ index }) =>
        index === 0 ? faults.hang : faults.status(401),
      );
      const program = `
      const sampler = require(${JSON.stringify(indexPath)}).startContinuous({ push: '${url}' });
      live();
      sampler.stop();`;
      const host = await launch(context, '', program, {}, []);
      await until(() => server.requests > 0);
      process.kill(host.uploader, 'SIGKILL');
      const folder = temporaryFolderIn(host.cwd);
      await until(() => host.stderr().includes(`Unsent files are kept in ${folder}.`));
      host.letGo();
      expect((await host.ended).stderr.match(/Unsent files/g)).toHaveLength(1);
      expect(localTotals(folder).wall).toBeGreaterThan(0);
    },
  );

  test(
    'keeps and names a file that it cannot read, and `profiler push` tries it again',
    PORTABLE,
    async (context) => {
      const { url, total, server } = await serve(context);
      const host = await launch(context, url, 'live()', { PROFILER_OUTPUT: '', PROFILER_ROTATE: '10m' });
      const folder = temporaryFolderIn(host.cwd);
      const { run } = await until(() => profilesIn(folder).map((name) => outlineOf(join(folder, name)))[0]);
      process.kill(host.uploader, 'SIGSTOP');
      const path = writePart(folder, { run });
      const whole = readFileSync(path);
      writeFileSync(
        path,
        whole.map((byte, index) => (index === whole.length - 70 ? byte ^ 1 : byte)),
      );
      process.kill(host.uploader, 'SIGCONT');
      host.letGo();
      expect((await host.ended).stderr).toMatch(
        /1 file \(samples unknown\) unreadable\..* Unsent files are kept in /,
      );
      await host.uploaded();
      expect([profilesIn(folder), server.violations]).toEqual([[basename(path)], []]);
      const before = total();
      writeFileSync(path, whole);
      await succeeded(runCli(['push', folder, '--url', url]));
      expect(total() - before).toBe(100);
    },
  );

  test('ends at stop() while the program runs on, and trusts what the host trusts', async (context) => {
    context.skip(!canRun('openssl', 'version'));
    const keys = folderFor(context);
    const subject = ['-subj', '/CN=test', '-addext', 'subjectAltName=IP:127.0.0.1'];
    spawnSync(
      'openssl',
      ['req', '-x509', '-newkey', 'ed25519', '-nodes', '-keyout', 'key', '-out', 'cert', ...subject],
      { cwd: keys },
    );
    const { url, total, seen } = await serve(context, undefined, {
      tls: { key: readFileSync(join(keys, 'key')), cert: readFileSync(join(keys, 'cert')) },
    });
    const program = `
      const sampler = require(${JSON.stringify(indexPath)}).startContinuous({ push: { url: '${url}', token: 'abc' } });
      process.on('SIGUSR2', () => sampler.stop());
      live();`;
    const host = await launch(context, '', program, { NODE_EXTRA_CA_CERTS: join(keys, 'cert') }, []);
    host.process.kill('SIGUSR2');
    await host.uploaded();
    expect([total() > 0, seen[0].headers.authorization, isAlive(host.pid)]).toEqual([
      true,
      'Bearer abc',
      true,
    ]);
    expect(profilesIn(temporaryFolderIn(host.cwd))).toEqual([]);
    host.letGo();
    expect(await host.ended).toMatchObject({ code: 0, stderr: '' });
  });
});

// pm2 with two instances of a service, which a reload replaces by two more.
import { anyContent, anyLineOrder } from '../masks.mjs';

const PM2 = ['node', 'node_modules/pm2/bin/pm2'];
// By default pm2 polls for instances, and gives up if they are slow to start.
const START = ['node', 'node_modules/pm2/bin/pm2-runtime', 'start', '--no-auto-exit', 'ecosystem.config.js'];

const timesUp = (stdout, release) => stdout.split(`release ${release} is up`).length - 1;

/** A cluster passes over an instance that is slow to accept, so two requests may not reach both. */
async function askEachInstance(trial, host) {
  const responses = new Set();
  await host.child.until(
    'both instances answered',
    async () => responses.add(await trial.responseTo('/')).size === 2,
  );
  trial.observe('response to /', [...responses].sort().join('\n'));
}

export const pm2 = {
  app: 'pm2',
  packages: ['pm2'],
  // The first two turn off its checks for updates, and the third its link to a dashboard.
  env: { PM2_DISCRETE_MODE: 'true', PM2_DISABLE_VERSION_CHECK: 'true', PM2_NO_INTERACTION: 'true' },
  async drive(trial) {
    trial.env.PM2_HOME = `${trial.env.HOME}/pm2`;
    const command = (flags) => ({ words: START, env: { RELEASE: '1', APP_NODE_FLAGS: flags.join(' ') } });
    // `attach` finds a new process only after a while, so it may miss the two of the reload.
    const expected = {
      file: 'app/server.js',
      processes: trial.mode.attaches ? 2 : 4,
      route: 'GET (no route)',
    };
    const host = await trial.serve('pm2', command, expected, (stdout) => timesUp(stdout, 1) === 2);
    await askEachInstance(trial, host);

    const reload = trial.spawn('the reload', [...PM2, 'reload', 'web', '--update-env'], { RELEASE: '2' });
    await reload.ended();
    trial.observe('reload', `${reload.status}\n${reload.stdout}${reload.stderr}`);
    await askEachInstance(trial, host);
    await trial.stop(host);
  },
  plain: { 'response to /': /("release":"1"[^]*){2}("release":"2"[^]*){2}/, 'pm2 status': /^0$/ },
  masks: [
    [/stdout$/, /^[\dT:-]+: PM2 log/gm, 'CLOCK: PM2 log'],
    [/stdout$/, /pid=\d+/g, 'pid=PID'],
    // Said every 100 ms until an instance has ended.
    [/stdout$/, /^.*failed to kill - retrying.*\n/gm, ''],
    // The instances race.
    anyLineOrder(/stdout$/),
    anyContent(/pm2\/touch$/),
  ],
};

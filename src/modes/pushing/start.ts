// All that pushing does in the profiled process: it keeps an uploader running, and waits for it at exit.
import { causeOf, codeOf, say } from '../../base/messages';
import { clearTimeout, setTimeout } from '../../sampling/real-timers';
import { adviceOnUnsent, pushCommand } from './advice';
import { type UploaderSetup, type PushedRun, sharedClockMillis } from './protocol';
import type { PushSettings } from './settings';
import { pipesHaveDescriptors, UploaderProcess } from './uploader-process';

const MOST_RESTARTS = 5;
const FIRST_RESTART_MILLIS = 1000;
/** An uploader that lived this long did start properly, so its end resets the count of restarts. */
const HEALTHY_MILLIS = 600_000;

const whyNoUploader = (error: unknown) =>
  codeOf(error) === 'ERR_ACCESS_DENIED'
    ? "Node's permission model does not let it start the uploader"
    : causeOf(error);

/** Supervises the uploader of one run. No method throws, and nothing here keeps the process alive. */
export class Pushing {
  readonly #setup: UploaderSetup;
  #uploader: UploaderProcess | undefined;
  #restart: NodeJS.Timeout | undefined;
  #restarts = 0;
  #isStopped = false;

  /** `onSettled` is called once a stopped run has nothing more to send or say. */
  constructor(
    private readonly settings: PushSettings,
    pushed: PushedRun,
    private readonly onSettled: () => void,
  ) {
    this.#setup = {
      ...pushed,
      service: settings.service,
      labels: settings.labels,
      destination: settings.destination(),
      advice: adviceOnUnsent(pushed.folder, settings),
      endsWithRoot: process.pid === 1,
    };
    this.#launchOrGiveUp();
  }

  /** False if no uploader runs or is due to restart. The user has then been told why. */
  get isActive(): boolean {
    return this.#uploader !== undefined || this.#restart !== undefined;
  }

  /** Tells the uploader that the run's last file is finished, and returns at once. */
  stop(): void {
    if (this.#isStopped) return;
    this.#isStopped = true;
    this.#uploader?.tell({ kind: 'stop' });
  }

  /**
   * Call it at the end of the thread, after the last file is finished. It blocks until all is sent, or tells the user
   * what is not. `spentMillis` is how long the exit has already waited for other runs. Returns how long it waited.
   */
  waitAtExit(spentMillis: number): number {
    const startedAt = sharedClockMillis();
    clearTimeout(this.#restart);
    const failure = this.#sendTheRest(startedAt + this.settings.waitMillis - spentMillis);
    if (failure) say(`${failure} ${this.#setup.advice}`);
    return sharedClockMillis() - startedAt;
  }

  /** Returns a message about a failure, unless all was sent or the uploader has reported the failure itself. */
  #sendTheRest(deadline: number): string | undefined {
    const { waitMillis } = this.settings;
    const ask = (uploader: UploaderProcess) => {
      uploader.tell({ kind: 'exit', deadline });
      return uploader.waitUntil(deadline);
    };
    try {
      if (waitMillis === 0 || !pipesHaveDescriptors()) return void (this.#uploader ?? this.#launch());
      let outcome = this.#uploader ? ask(this.#uploader) : 'gone';
      if (outcome === 'gone') outcome = ask(this.#launch());
      if (outcome === 'finished') return undefined;
      return outcome === 'late'
        ? `Pushing did not finish in the ${waitMillis / 1000} s that an exit may wait.`
        : 'The last profiles were not pushed, as the uploader ended early.';
    } catch (error) {
      return `This process could not push its last files, as ${whyNoUploader(error)}.`;
    }
  }

  #launch(): UploaderProcess {
    const startedAt = sharedClockMillis();
    const uploader: UploaderProcess = new UploaderProcess((cause) => {
      if (this.#uploader !== uploader) return;
      this.#uploader = undefined;
      if (uploader.hasFinished) this.onSettled();
      else this.#restartLater(cause, sharedClockMillis() - startedAt);
    });
    uploader.tell({ kind: 'start', setup: this.#setup });
    if (this.#isStopped) uploader.tell({ kind: 'stop' });
    return (this.#uploader = uploader);
  }

  #launchOrGiveUp(): void {
    this.#restart = undefined;
    try {
      this.#launch();
    } catch (error) {
      this.#giveUp(whyNoUploader(error));
    }
  }

  #restartLater(cause: string, livedMillis: number): void {
    if (livedMillis > HEALTHY_MILLIS) this.#restarts = 0;
    if (this.#restarts === MOST_RESTARTS)
      return this.#giveUp(`the uploader ended ${MOST_RESTARTS + 1} times in a row (${cause})`);
    const millis = FIRST_RESTART_MILLIS * 2 ** this.#restarts++;
    say(`The process that pushes profiles ended (${cause}). It starts again in ${millis / 1000} s.`);
    this.#restart = setTimeout(() => this.#launchOrGiveUp(), millis).unref();
  }

  #giveUp(cause: string): void {
    const { folder } = this.#setup;
    const command = pushCommand(folder, this.settings, '--watch');
    say(
      `This process cannot push, as ${cause}. Its files are kept in ${folder}. To send them as they come, run ${command}.`,
    );
  }
}

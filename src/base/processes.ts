import { codeOf } from './messages';

// Saved at load, since the program's tests may replace it later.
const kill = process.kill.bind(process);

/** Whether some process has this pid, even if it is another user's or a zombie. */
export function isProcessAlive(pid: number): boolean {
  try {
    return kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}
